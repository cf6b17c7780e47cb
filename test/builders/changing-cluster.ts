import type { Snapshot } from '#contracts/snapshot.js';
import type { Labels, Node, PodSpec, ResourceList, ResourceQuota } from '#domain/kubernetes/objects.js';
import type { IdenticalPods } from '#domain/snapshot/identical-pods.js';
import { itemKey, type SectionDelta, type SectionItems } from '#domain/snapshot/sections.js';
import { Dice } from './dice.js';
import { mergeDeltas } from './merged-deltas.js';
import { node, pod } from './objects.js';
import { template } from './workloads.js';

const HOST = 'kubernetes.io/hostname';
const NODE_NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const SECTIONS = ['nodes', 'pods', 'resourceQuotas'] as const;
type Changing = (typeof SECTIONS)[number];

const selecting = (app: string) => ({ labelSelector: { matchLabels: { app } } });
const required = (topologyKey: string, app: string) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, ...selecting(app) }],
});
const spread = (topologyKey: string) => ({ topologyKey, maxSkew: 1, ...selecting('web') });

/** Between them they pass through every filter, and some of their counts depend on the order of the nodes. */
export const PROBES = [
  template({ cpu: '500m' }),
  template({ cpu: 1, 'example.com/gpu': 1 }, { tolerations: [{ operator: 'Exists' }] }),
  template({ cpu: 1 }, { nodeSelector: { zone: 'x' } }, { namespace: 'team' }),
  template({}, { containers: [{ ports: [{ hostPort: 80 }] }] }),
  template({ cpu: 1 }, { affinity: { podAntiAffinity: required('zone', 'db') } }),
  template({ cpu: 1 }, { affinity: { podAffinity: required('zone', 'web') } }),
  template({ cpu: '500m' }, { topologySpreadConstraints: ['zone', 'rack', HOST].map(spread) }),
];

/** A small seeded cluster whose every kind of content changes, as deltas and as the whole that they add up to. */
export class ChangingCluster {
  private readonly dice: Dice;
  private content: { [Name in Changing]: SectionItems[Name][] } = { nodes: [], pods: [], resourceQuotas: [] };
  private readonly steps = { nodes: 0, pods: 0, resourceQuotas: 0 };

  constructor(seed: number) {
    this.dice = new Dice(seed);
    for (let round = 0; round < 12; round++) this.change();
  }

  /** With `isAnonymous` it has neither digests nor ids, and is in another order, as from another sender. */
  whole(isAnonymous = false): Snapshot {
    const section = (name: Changing) =>
      isAnonymous
        ? { items: this.content[name].map((item) => ({ ...item, id: undefined })).toReversed() }
        : { items: this.content[name], digest: String(this.steps[name]) };
    return Object.fromEntries(SECTIONS.map((name) => [name, section(name)]));
  }

  /** Changes some of the sections, and gives the snapshot that says so. */
  change(): Snapshot {
    const { dice } = this;
    const some = <T>(make: () => T) => Array.from({ length: dice.between(0, 2) }, make);
    return {
      nodes: this.apply(
        'nodes',
        some(() => this.node()),
        dice.between(0, 3) ? [] : [dice.pick(...NODE_NAMES)],
      ),
      pods: this.apply(
        'pods',
        some(() => this.pods()),
        dice.between(0, 2) ? [] : [`p${dice.between(0, 7)}`],
      ),
      resourceQuotas: this.apply(
        'resourceQuotas',
        dice.between(0, 3) ? [] : [this.quota()],
        dice.between(0, 7) ? [] : ['team/q'],
      ),
    };
  }

  private apply<Name extends Changing>(name: Name, listed: SectionItems[Name][], removed: string[]) {
    const base = String(this.steps[name]);
    if (listed.length + removed.length === 0) return { digest: base };
    const changed = [...new Map(listed.map((item) => [itemKey(item), item])).values()];
    const deltas: SectionDelta<SectionItems[Name]>[] = [
      { items: this.content[name] },
      { items: changed, removed },
    ];
    this.content = { ...this.content, [name]: mergeDeltas(deltas) };
    return { base, digest: String(++this.steps[name]), changed, removed };
  }

  private node(): Node {
    const { dice } = this;
    const offered = {
      cpu: dice.pick('4', '4', '8', '1e20'),
      pods: dice.pick('3', '20'),
      ...dice.pick<ResourceList>({}, { 'example.com/gpu': '2' }),
    };
    return node(dice.pick(...NODE_NAMES), offered, {
      ready: dice.between(0, 7) > 0,
      unschedulable: dice.between(0, 7) === 0,
      labels: {
        zone: dice.pick('x', 'y'),
        rack: dice.pick('1', '2', '3'),
        ...dice.pick<Labels>({}, {}, {}, { type: 'virtual-kubelet' }),
      },
      taints: dice.between(0, 5) ? undefined : [{ key: dice.pick('gpu', 'spot'), effect: 'NoSchedule' }],
    });
  }

  private pods(): IdenticalPods {
    const { dice } = this;
    const id = `p${dice.between(0, 7)}`;
    const counts = [...new Set([dice.pick('', ...NODE_NAMES), dice.pick(...NODE_NAMES)])].map(
      (name): [string, number] => [name, dice.between(0, 2)],
    );
    const known = this.content.pods.find((pods) => pods.id === id);
    if (known && dice.between(0, 3)) return { ...known, counts };
    const metadata = {
      namespace: dice.pick('default', 'default', 'team'),
      labels: { app: dice.pick('web', 'db') },
    };
    const spec = dice.pick<PodSpec>(
      {},
      {},
      {},
      { containers: [{ ports: [{ hostPort: 80 }] }] },
      { affinity: { podAntiAffinity: required(HOST, 'web') } },
    );
    const requests = {
      cpu: dice.pick('250m', '1', '3', '1e17'),
      ...dice.pick<ResourceList>({}, { 'example.com/gpu': '1' }),
    };
    return { id, ...pod(undefined, requests, { metadata, spec }), counts };
  }

  private quota(): ResourceQuota {
    return {
      metadata: { namespace: 'team', name: 'q' },
      status: { hard: { cpu: '6' }, used: { cpu: String(this.dice.between(0, 6)) } },
    };
  }
}
