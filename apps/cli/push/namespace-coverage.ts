import type { FileExtent } from './dump-reader.js';
import { isMustGather, namespaceAt, sectionAt } from './file-names.js';

const MAX_NAMED = 5;

export function someOf(names: Iterable<string>): string {
  const all = [...names].sort();
  const rest = all.length - MAX_NAMED;
  return all.slice(0, MAX_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** Dump tools list pods one namespace at a time, and leave namespaces out without a word. This looks for the signs. */
export class NamespaceCoverage {
  /** The namespaces whose pods were listed, even if there were none. */
  private readonly listed = new Set<string>();
  /** Empty lists in cluster-info's standard output, which do not say what namespace they are for. */
  private unnamed = 0;
  private readonly known = new Set<string>();
  private isByNamespace = false;
  private hasClusterWideList = false;
  isMustGather = false;

  /** `path` is absent for a file that the user named. */
  add({ pods, namespaces, podLists, trustedLists, isClusterInfoOutput }: FileExtent, path?: string): void {
    for (const namespace of pods.keys()) this.listed.add(namespace);
    if (isClusterInfoOutput) {
      this.isByNamespace = true;
      this.unnamed += podLists - pods.size;
      return;
    }
    this.hasClusterWideList ||= pods.size > 1 && pods.has('kube-system');
    if (path === undefined) return;
    for (const namespace of namespaces) this.known.add(namespace);
    this.isMustGather ||= isMustGather(path);
    const namespace = sectionAt(path) === 'pods' && namespaceAt(path);
    if (!namespace || [...pods.keys()].some((other) => other !== namespace)) return;
    this.isByNamespace = true;
    this.known.add(namespace);
    if (trustedLists > 0) this.listed.add(namespace);
  }

  /** How many namespaces had their pods listed, where that was done one at a time. */
  get count(): number | undefined {
    return this.isByNamespace && !this.hasClusterWideList ? this.listed.size + this.unnamed : undefined;
  }

  /** What the pods are likely to leave out. */
  omission(): string | undefined {
    const { count, listed, unnamed } = this;
    if (count === undefined) return undefined;
    const effect = 'so the cluster may look freer than it is';
    const missing = [...this.known].filter((namespace) => !listed.has(namespace));
    if (this.isMustGather) {
      return `a must-gather holds the pods of only some namespaces, here ${someOf(listed)}, ${effect}`;
    }
    if (missing.length > 0) return `the dump has no list of the pods in ${someOf(missing)}, ${effect}`;
    // Every cluster has default, kube-system and more. Without -A, cluster-info takes two namespaces.
    if (count > 2 && (unnamed > 0 || (listed.has('default') && listed.has('kube-system')))) return undefined;
    const names = [someOf(listed), unnamed > 0 && `${unnamed} namespace(s) without any`].filter(Boolean);
    return `the dump holds only the pods of ${names.join(' and ')}, ${effect}. Dump all namespaces, as with -A`;
  }
}
