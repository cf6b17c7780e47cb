// What a file's path says about it, in the layouts that dumps come in:
//
//   kubectl cluster-info dump   nodes.json          shop/pods.json
//   troubleshoot.sh             nodes.json          pods/shop.json        pods-errors.json
//   OpenShift must-gather       core/nodes/a.yaml   shop/core/pods.yaml   shop/pods/web/web.yaml
//   Rancher's support bundle    v1/nodes.yaml       shop/v1/pods.yaml     shop/metrics.k8s.io/v1beta1/pods.yaml
import { own } from '#domain/lookup.js';
import { descriptorOf, OBJECT_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';

const EXTENSION = /\.(json|jsonl|ndjson|ya?ml)(\.gz)?$/i;
const VERSION = /^v\d+((alpha|beta)\d+)?$/;
const SHORT_NAMES = { pvs: 'persistentvolumes', pvcs: 'persistentvolumeclaims' };

/** macOS's tar puts a binary `._NAME` beside each file. */
export function isReadable(path: string): boolean {
  return EXTENSION.test(path) && !/(^|\/)\._[^/]*$/.test(path);
}

/** The name without its extension, and then the folders, from the nearest outwards. */
function partsOf(path: string): [string, ...string[]] {
  return path.replace(EXTENSION, '').split(/[/\\]/).reverse() as [string, ...string[]];
}

function sectionCalled(word: string | undefined): SectionName | undefined {
  const plain = word?.toLowerCase().replace(/[-_]/g, '') ?? '';
  const spelt = own(SHORT_NAMES, plain) ?? plain;
  return OBJECT_SECTIONS.find((name) => {
    const { plural, kind, only } = descriptorOf(name).resource!;
    return !only && (spelt === plural || spelt === kind.toLowerCase());
  });
}

/** The section whose objects a file at this path should hold. */
export function sectionAt(path: string): SectionName | undefined {
  const [name, folder = '', outer = ''] = partsOf(path);
  const group = VERSION.test(folder) ? outer : folder;
  const named = sectionCalled(name);
  if (named) {
    const isOtherGroup = group.endsWith('.io') && group !== descriptorOf(named).resource!.group;
    return isOtherGroup ? undefined : named;
  }
  return sectionCalled(folder) ?? (name === folder ? sectionCalled(outer) : undefined);
}

/** The section that a file such as `pods-errors.json` reports on. */
export function sectionReportedAt(path: string): SectionName | undefined {
  return sectionCalled(/^(.+)-errors$/.exec(partsOf(path)[0])?.[1]);
}

/** For a file of pods, the namespace that it is for, if the dump has a file or folder for each. */
export function namespaceAt(path: string): string | undefined {
  const [name, folder, outer, outermost] = partsOf(path);
  if (name === 'pods') return folder === 'core' || folder === 'v1' ? outer : folder;
  if (folder === 'pods') return name;
  return outer === 'pods' ? outermost : undefined;
}

export function isMustGather(path: string): boolean {
  return partsOf(path).includes('cluster-scoped-resources');
}
