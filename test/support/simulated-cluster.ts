import type { Cluster } from '#contracts/cluster.js';
import type { Snapshot } from '#contracts/snapshot.js';
import type { Node } from '#domain/kubernetes/objects.js';
import type { IdenticalPods } from '#domain/snapshot/identical-pods.js';
import type { SectionName } from '#domain/snapshot/sections.js';
import { Dice } from '../builders/dice.js';
import { node, pod } from '../builders/objects.js';

const NODE_MILLICORES = 32_000;
const PODS_PER_WORKLOAD = 30;
const CLOCK = 'clock';

/** Every state of a simulated cluster has its number in its pending CPU, so any served figure can be traced. */
export function stepOf({ resources }: Partial<Pick<Cluster, 'resources'>>) {
  return resources?.cpu ? parseInt(resources.cpu.pending) : undefined;
}

/** A seeded cluster that changes step by step, and speaks the agent's wire format: digests and changes. */
export class SimulatedCluster {
  step = 0;
  private readonly dice: Dice;
  private readonly nodes: Node[];
  private readonly workloads: {
    shape: Omit<IdenticalPods, 'counts'>;
    millicores: number;
    counts: Map<string, number>;
  }[];
  private nodesStep = 0;
  /** What the hub is taken to hold, and what has changed since. */
  private acknowledged: Partial<Record<SectionName, string>> = {};
  private changedNodes = new Set<Node>();
  private changedPods = new Map<number, Set<string>>();

  /** With `unlike`, no two pods share their labels and requests. */
  constructor(seed: number, size: { nodes: number; pods: number; unlike?: boolean }) {
    this.dice = new Dice(seed);
    this.nodes = Array.from({ length: size.nodes }, (_, index) => this.makeNode(index));
    this.workloads = Array.from(
      { length: size.unlike ? size.pods : Math.ceil(size.pods / PODS_PER_WORKLOAD) },
      (_, index) => {
        const millicores = this.dice.between(1, 20) * 50;
        const labels = { app: `app-${index}`, team: `team-${index % 12}`, 'pod-template-hash': this.hex() };
        const memory = size.unlike ? `${500_000 + index}Ki` : `${this.dice.between(1, 16) * 128}Mi`;
        const requests = { cpu: `${millicores}m`, memory };
        const shape = {
          id: `w${index}`,
          ...pod(undefined, requests, { metadata: { namespace: labels.team, labels } }),
        };
        return { shape, millicores, counts: new Map<string, number>() };
      },
    );
    for (let placed = 0; placed < size.pods; placed++) this.schedule(placed % this.workloads.length, 1);
    this.changedPods.clear();
  }

  /** Moves some pods, and one time in five replaces a node's labels. */
  change(pods = 5) {
    this.changePods(pods);
    if (this.dice.between(1, 5) === 1) this.replaceNode();
  }

  changeNode() {
    this.step++;
    this.replaceNode();
  }

  changePods(pods: number) {
    this.step++;
    for (let moved = 0; moved < pods; moved++) {
      const index = this.dice.between(0, this.workloads.length - 1);
      const [from] = [...this.workloads[index]!.counts].find(([, count]) => count > 0) ?? [];
      if (from) this.schedule(index, -1, from);
      this.schedule(index, 1);
    }
  }

  private replaceNode() {
    const index = this.dice.between(0, this.nodes.length - 1);
    this.changedNodes.delete(this.nodes[index]!);
    this.changedNodes.add((this.nodes[index] = this.makeNode(index)));
    this.nodesStep = this.step;
  }

  /** The CPU figures of this step, by plain arithmetic. */
  expectedCpu() {
    const requested = new Map<string, number>();
    for (const { millicores, counts } of this.workloads) {
      for (const [name, count] of counts)
        requested.set(name, (requested.get(name) ?? 0) + millicores * count);
    }
    const sum = (amountOf: (requested: number) => number, only: (node: Node) => boolean = () => true) =>
      `${this.nodes.filter(only).reduce((total, { metadata }) => total + amountOf(requested.get(metadata.name) ?? 0), 0)}m`;
    const free = (taken: number) => Math.max(0, NODE_MILLICORES - taken);
    const schedulable = sum(free, ({ spec }) => !spec?.unschedulable);
    return {
      total: sum(() => NODE_MILLICORES),
      allocatable: sum(() => NODE_MILLICORES),
      requested: sum((taken) => taken),
      available: sum(free),
      schedulable,
      untainted: schedulable,
      reserved: '0m',
      pending: `${this.step}m`,
    };
  }

  snapshot(): Snapshot {
    const { nodes: nodesBase, pods: podsBase } = this.acknowledged;
    const [nodesDigest, podsDigest] = [`n${this.nodesStep}`, `p${this.step}`];
    const clock: IdenticalPods = { id: CLOCK, ...pod(undefined, { cpu: '1m' }), counts: [['', this.step]] };
    const changedPods = Array.from(this.changedPods, ([index, names]): IdenticalPods => {
      const { shape, counts } = this.workloads[index]!;
      return { ...shape, counts: Array.from(names, (name) => [name, counts.get(name) ?? 0]) };
    });
    const allPods = () =>
      this.workloads.map(({ shape, counts }): IdenticalPods => ({ ...shape, counts: [...counts] }));
    const section = <Item>(base: string | undefined, digest: string, all: () => Item[], changed: Item[]) =>
      base === undefined
        ? { digest, items: all() }
        : base === digest
          ? { digest }
          : { base, digest, changed };
    return {
      kubernetesVersion: 'v1.34.3',
      nodes: section(nodesBase, nodesDigest, () => this.nodes, [...this.changedNodes]),
      pods: section(podsBase, podsDigest, () => [clock, ...allPods()], [clock, ...changedPods]),
    };
  }

  acknowledge() {
    this.acknowledged = { nodes: `n${this.nodesStep}`, pods: `p${this.step}` };
    this.changedNodes.clear();
    this.changedPods.clear();
  }

  startOver(sections: readonly SectionName[] = ['nodes', 'pods']) {
    for (const section of sections) delete this.acknowledged[section];
  }

  private schedule(
    index: number,
    pods: number,
    name = this.nodes[this.dice.between(0, this.nodes.length - 1)]!.metadata.name,
  ) {
    const { counts } = this.workloads[index]!;
    const count = (counts.get(name) ?? 0) + pods;
    if (count > 0) counts.set(name, count);
    else counts.delete(name);
    this.changedPods.set(index, (this.changedPods.get(index) ?? new Set<string>()).add(name));
  }

  private hex() {
    return this.dice.between(2 ** 28, 2 ** 32 - 1).toString(16);
  }

  private makeNode(index: number) {
    const labels = {
      'kubernetes.io/arch': 'amd64',
      'kubernetes.io/os': 'linux',
      'node.kubernetes.io/instance-type': this.dice.pick('m7i.8xlarge', 'm6a.8xlarge'),
      'topology.kubernetes.io/region': 'eu-west-1',
      'topology.kubernetes.io/zone': `zone-${'abc'[index % 3]}`,
      'example.com/pool': `pool-${index % 8}`,
      'example.com/rack': `rack-${index >> 4}`,
      'example.com/image': `ami-${this.dice.between(1, 4)}`,
    };
    const offered = {
      cpu: `${NODE_MILLICORES}m`,
      memory: `${129_000_000 + this.dice.between(0, 9) * 4}Ki`,
      pods: '250',
      'ephemeral-storage': '95551679124',
    };
    return node(`ip-10-0-${index >> 8}-${index & 255}.eu-west-1.compute.internal`, offered, {
      labels,
      unschedulable: this.dice.between(1, 20) === 1,
    });
  }
}
