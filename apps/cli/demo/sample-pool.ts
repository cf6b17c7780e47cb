import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { type Pool, TEAMS, type Workload } from './blueprints.js';
import { allocatableOf, GPU } from './sample-nodes.js';

const DAEMON: Workload = { namespace: 'kube-system', app: 'node-agent', milliCpu: 150, memoryMi: 300 };
const MEASURES = ['milliCpu', 'memoryMi', 'gpus'] as const;
const STEPS_PER_WAVE = 200;
const MAX_PENDING = 12;
const REVISION = '7d9f8b6c5d';

/** Pods come and go on a pool's nodes, following a slow wave of demand. No node is ever overcommitted. */
export class SamplePool {
  private readonly running: Map<Node, Workload[]>;
  private readonly phase: number;
  private pending: Workload[] = [];

  constructor(
    private readonly pool: Pool,
    nodes: Node[],
    private readonly random: () => number,
  ) {
    const open = nodes.filter(({ spec }) => !spec?.taints?.some(({ key }) => key !== GPU));
    this.running = new Map(open.map((node) => [node, []]));
    this.phase = random();
  }

  advance(step: number): void {
    const { pool, running, random } = this;
    const wave = Math.sin(2 * Math.PI * (step / STEPS_PER_WAVE + this.phase));
    const measure = pool.gpu ? 'gpus' : 'milliCpu';
    let wanted = (pool.load + 0.08 * wave) * allocatableOf(pool)[measure] * running.size;
    for (const [node, pods] of running) {
      const survivors = pods.filter(() => random() > 0.02);
      running.set(node, survivors);
      wanted -= sum(survivors, measure);
    }
    this.pending = [];
    while (this.pending.length < MAX_PENDING) {
      const workload = this.pick(pool.workloads)!;
      wanted -= workload[measure] ?? 0;
      if (wanted < 0) break;
      const candidates = [...running.values()].filter((pods) => this.fits([DAEMON, workload, ...pods]));
      (this.pick(candidates) ?? this.pending).push(workload);
    }
  }

  pods(): Pod[] {
    return [
      ...[...this.running].flatMap(([node, pods]) =>
        [DAEMON, ...pods].map((pod) => podOf(pod, this.pool, node.metadata.name)),
      ),
      ...this.pending.map((pod) => podOf(pod, this.pool)),
    ];
  }

  private fits(pods: Workload[]): boolean {
    const allocatable = allocatableOf(this.pool);
    return MEASURES.every((measure) => sum(pods, measure) <= allocatable[measure]);
  }

  private pick<T>(choices: T[]): T | undefined {
    return choices[Math.floor(this.random() * choices.length)];
  }
}

function sum(pods: Workload[], measure: (typeof MEASURES)[number]): number {
  return pods.reduce((total, pod) => total + (pod[measure] ?? 0), 0);
}

function podOf(workload: Workload, pool: Pool, nodeName?: string): Pod {
  const { namespace, app, milliCpu, memoryMi, gpus } = workload;
  const requests = { cpu: `${milliCpu}m`, memory: `${memoryMi}Mi`, ...(gpus && { [GPU]: String(gpus) }) };
  const isDaemon = workload === DAEMON;
  const owner = isDaemon
    ? { kind: 'DaemonSet', name: app }
    : { kind: 'ReplicaSet', name: `${app}-${REVISION}` };
  const labels = {
    app,
    team: TEAMS[namespace] ?? 'platform',
    ...(!isDaemon && { 'pod-template-hash': REVISION }),
  };
  const message = `Insufficient ${gpus ? GPU : 'cpu'}`;
  return {
    metadata: { namespace, labels, ownerReferences: [{ ...owner, controller: true }] },
    spec: {
      nodeName,
      priority: workload.priority ?? 0,
      nodeSelector: isDaemon ? undefined : { pool: pool.name },
      tolerations: isDaemon || gpus ? [{ key: GPU, operator: 'Exists' }] : undefined,
      containers: [{ resources: { requests } }],
    },
    status: nodeName
      ? undefined
      : { conditions: [{ type: 'PodScheduled', reason: 'Unschedulable', message }] },
  };
}
