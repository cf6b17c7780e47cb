import type { z } from 'zod';
import * as schemas from '#contracts/kubernetes.js';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { quoted } from '#domain/invalid-input.js';
import type { HyperNode, LimitRange, Node, ResourceQuota } from '#domain/kubernetes/objects.js';
import { PodGrouper } from '#domain/snapshot/identical-pods.js';
import { trimHyperNode, trimLimitRange, trimNode, trimResourceQuota } from '#domain/kubernetes/trim.js';
import { isRecord } from '../manifests/fragment.js';
import type { Manifest } from '../manifests/read.js';

/** The section of each kind, keyed with its API group: Longhorn and Calico have a Node kind too. */
const SECTION_OF = new Map([
  ['/Node', 'nodes'],
  ['/Pod', 'pods'],
  ['/ResourceQuota', 'resourceQuotas'],
  ['/LimitRange', 'limitRanges'],
  ['/HyperNode', 'hyperNodes'],
  ['topology.volcano.sh/HyperNode', 'hyperNodes'],
] as const) as ReadonlyMap<string, PushedSection>;

const KIND = /^[A-Za-z][-A-Za-z0-9]*$/;

export type PushedSection = 'nodes' | 'pods' | 'resourceQuotas' | 'limitRanges' | 'hyperNodes';

export function sectionOf(apiVersion: unknown, kind: string): PushedSection | undefined {
  const group = typeof apiVersion === 'string' ? apiVersion.replace(/\/?[^/]*$/, '') : '';
  return SECTION_OF.get(`${group}/${kind}`);
}

/** A cluster's objects, each validated, counted once and cut down to its scheduling fields as it is added. */
export class Inventory {
  readonly nodes: Node[] = [];
  readonly pods = new PodGrouper();
  readonly resourceQuotas: ResourceQuota[] = [];
  readonly limitRanges: LimitRange[] = [];
  readonly hyperNodes: HyperNode[] = [];
  /** How many objects each section has. A section that the input says nothing about is absent. */
  readonly counts = new Map<PushedSection, number>();
  readonly passedOver = new Map<string, number>();
  repeats = 0;
  private readonly seen = new Set<string>();

  /** `position` names an object that has no name. */
  add(manifest: Manifest, position: number): void {
    const { kind, apiVersion } = manifest;
    const name = nameOf(manifest);
    const called = name ?? `number ${position}`;
    if (typeof kind !== 'string' || !kind) throw new Error(`object ${called} has no kind`);
    const section = sectionOf(apiVersion, kind);
    if (!section) {
      // A misspelt pod must not quietly free its node.
      if (!KIND.test(kind) || (/^(node|pod)s?$/i.test(kind) && (apiVersion ?? 'v1') === 'v1')) {
        throw new Error(`object ${called}: ${quoted(kind)} is not a kind (such as Node or Pod)`);
      }
      this.passedOver.set(detached(kind), (this.passedOver.get(kind) ?? 0) + 1);
      return;
    }
    const valid = <T>(schema: z.ZodType<T>): T => {
      const { data, error } = schema.safeParse(manifest);
      if (error) throw new Error(`${kind} ${called}: ${describeFieldErrors(fieldErrors(error))}`);
      return detached(data);
    };
    if (name !== undefined && !this.isNew(`${kind} ${name}`)) return;
    this.counts.set(section, (this.counts.get(section) ?? 0) + 1);
    if (section === 'pods') this.pods.add(valid(schemas.pod));
    else if (section === 'nodes') this.nodes.push(trimNode(valid(schemas.node)));
    else if (section === 'resourceQuotas')
      this.resourceQuotas.push(trimResourceQuota(valid(schemas.resourceQuota)));
    else if (section === 'limitRanges') this.limitRanges.push(trimLimitRange(valid(schemas.limitRange)));
    else this.hyperNodes.push(trimHyperNode(valid(schemas.hyperNode)));
  }

  /** Records that the input covers this section, even if it has no object for it. */
  markListed(section: PushedSection): void {
    this.counts.set(section, this.counts.get(section) ?? 0);
  }

  private isNew(key: string): boolean {
    const isRepeat = this.seen.has(key);
    if (isRepeat) this.repeats++;
    else this.seen.add(detached(key));
    return !isRepeat;
  }
}

function nameOf({ metadata }: Manifest): string | undefined {
  if (!isRecord(metadata)) return undefined;
  const [namespace, name] = [metadata.namespace, metadata.name].map((part) =>
    typeof part === 'string' || typeof part === 'number' ? String(part) : '',
  );
  return name ? (namespace ? `${namespace}/${name}` : name) : undefined;
}

/** A parser's strings are slices of its input, and keeping one would keep that whole stretch of the file. */
function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}
