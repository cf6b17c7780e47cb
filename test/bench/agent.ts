import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentProcess } from '../agent/agent-process.js';
import { startRelay } from '../support/relay.js';
import { startEmbeddedHub } from '../support/hub.js';
import { memoryOf } from '../support/process-memory.js';
import { type Service, until } from '../support/service.js';
import { CHANGES_PER_SECOND, churn } from './agent-churn.js';
import { type ClusterSize, type LargeCluster, startLargeCluster } from './agent-cluster.js';
import { CLAIM_SPEC, DEVICE_CLASS } from './agent-extras.js';
import { ms, percentile } from './measuring.js';

export const QUICK_CLUSTER: ClusterSize = { nodes: 1000, pods: 30_000 };
export const FULL_CLUSTER: ClusterSize = { nodes: 5000, pods: 150_000 };

const NAME = 'bench';
const MEMORY_SAMPLES = 10;
const TICKS_PER_SECOND = 100;

function usage({ pid }: Service) {
  const { peak, now: resident } = memoryOf(pid);
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 13);
  return {
    peak,
    resident,
    cpu: (Number(user) + Number(system)) / TICKS_PER_SECOND,
  };
}

async function timedStart(service: Service) {
  const startedAt = performance.now();
  await service.start();
  return { seconds: (performance.now() - startedAt) / 1000, ...usage(service) };
}

async function withAgent<Result>(cluster: LargeCluster, measure: (run: AgentRun) => Promise<Result>) {
  const hub = await startEmbeddedHub();
  const relay = await startRelay(hub.port);
  await hub.admin.putCluster(NAME);
  const { token } = await hub.admin.createToken({ role: 'agent', cluster: NAME });
  const args = [
    '--hub',
    `http://127.0.0.1:${relay.port}`,
    '--cluster',
    NAME,
    '--kubeconfig',
    cluster.kubeconfig,
  ];
  const agent = agentProcess(args, token, 'the hub is accepting snapshots');
  try {
    const launchedAt = performance.now();
    const firstSnapshot = await timedStart(agent);
    await until('every pod to be served', async () => {
      const { resources } = await hub.admin.getCluster(NAME);
      return Number(resources.pods?.requested) === cluster.size.pods + (cluster.size.volumes ?? 0);
    });
    const start = {
      ...firstSnapshot,
      served: (performance.now() - launchedAt) / 1000,
      peak: usage(agent).peak,
    };
    return await measure({ hub, relay, agent, start });
  } finally {
    await agent.stop();
    relay.close();
    await hub.close();
  }
}

interface AgentRun {
  hub: Awaited<ReturnType<typeof startEmbeddedHub>>;
  relay: Awaited<ReturnType<typeof startRelay>>;
  agent: Service;
  start: Awaited<ReturnType<typeof timedStart>> & { served: number };
}

/** The agent and then kube-scheduler, each from its launch until it has read the whole cluster. */
async function benchAgentStart(cluster: LargeCluster) {
  const { size, plane, podBytes } = cluster;
  const ours = await withAgent(cluster, ({ start }) => Promise.resolve(start));
  const scheduler = await timedStart(plane.scheduler).finally(() => plane.scheduler.stop());
  const theirs = { ...scheduler, served: scheduler.seconds };
  const isFull = size.pods >= FULL_CLUSTER.pods;
  const row = (work: string, key: keyof typeof ours, unit: string, target?: string) => ({
    work: `Agent, ${size.nodes} nodes and ${size.pods} ${size.unlike ? 'unlike ' : ''}pods of ${(podBytes / 1000).toFixed(1)} KB: ${work}`,
    figure: `${ours[key].toFixed(1)} ${unit} (${(ours[key] / theirs[key]).toFixed(2)} of the baseline)`,
    baseline: `kube-scheduler ${theirs[key].toFixed(1)} ${unit}`,
    target,
  });
  if (size.unlike) {
    return [
      row('peak memory', 'peak', 'MiB', 'at most 250 MiB'),
      row('CPU to the first snapshot', 'cpu', 's'),
      row('time to the first snapshot', 'seconds', 's'),
      row('launch until served', 'served', 's', isFull ? 'at most 0.55 of the baseline' : undefined),
    ];
  }
  return [
    row('peak memory', 'peak', 'MiB', isFull ? 'at most 250 MiB and 0.1 of the baseline' : 'under 200 MiB'),
    row('CPU to the first snapshot', 'cpu', 's', isFull ? 'at most 0.4 of the baseline' : undefined),
    row('time to the first snapshot', 'seconds', 's', isFull ? 'at most the baseline' : undefined),
    row('launch until served', 'served', 's'),
  ];
}

/** Run it once on a cluster, and after `benchAgentStart`: it changes the pods. Bytes include HTTP headers. */
function benchAgentChanges(cluster: LargeCluster, seconds: number) {
  return withAgent(cluster, async ({ hub, relay, agent }) => {
    const sentBeforeHeartbeat = relay.bytesSent;
    await until('a heartbeat', () => relay.bytesSent > sentBeforeHeartbeat);
    await sleep(1000);
    const before = { ...usage(agent), sent: relay.bytesSent, at: performance.now() };

    const resident = [before.resident];
    const sampler = setInterval(
      () => resident.push(usage(agent).resident),
      (seconds * 1000) / MEMORY_SAMPLES,
    );
    const { changesPerSecond, latencies } = await churn(
      cluster,
      { admin: hub.admin, name: NAME },
      seconds,
    ).finally(() => clearInterval(sampler));
    const after = usage(agent);
    const elapsed = (performance.now() - before.at) / 1000;

    const rate = `${changesPerSecond.toFixed(1)} of ${CHANGES_PER_SECOND} pod changes a second`;
    const work = `Agent, ${cluster.size.pods} ${cluster.size.unlike ? 'unlike ' : ''}pods, ${rate} for ${seconds} s`;
    return [
      {
        work: `${work}: CPU`,
        figure: `${((100 * (after.cpu - before.cpu)) / elapsed).toFixed(1)}% of a core`,
        target: 'under 5%',
      },
      {
        work: `${work}: sent to the hub`,
        figure: `${((relay.bytesSent - before.sent) / elapsed / 1000).toFixed(1)} KB/s`,
        target: 'under 20 KB/s',
      },
      {
        work: `${work}: change to served`,
        figure: `p99 ${ms(percentile(latencies, 0.99))}, median ${ms(percentile(latencies, 0.5))} (${latencies.length} timed)`,
        target: 'p99 within 2 s',
      },
      {
        work: `${work}: memory at each tenth of the run`,
        figure: `${resident.map(Math.round).join(', ')} MiB; peak ${Math.round(after.peak)}`,
        target: 'flat',
      },
      {
        work: 'Agent, idle: one heartbeat',
        figure: `${before.sent - sentBeforeHeartbeat} bytes`,
        target: 'under 1 KB',
      },
    ];
  });
}

/** The agent's memory once the hub answers for a volume and a device with nothing missing. */
export async function benchAgentExtras(size: Required<Omit<ClusterSize, 'unlike'>>) {
  const metadata = { name: 'probe', namespace: 'default' };
  const request = { name: 'gpu', exactly: { deviceClassName: DEVICE_CLASS.metadata.name } };
  const spec = {
    containers: [{ name: 'app', resources: { requests: { cpu: '100m' } } }],
    volumes: [{ name: 'data', ephemeral: { volumeClaimTemplate: { spec: CLAIM_SPEC } } }],
    resourceClaims: [{ name: 'gpu', resourceClaimTemplateName: metadata.name }],
  };
  const workload = [
    { apiVersion: 'v1', kind: 'Pod', metadata, spec },
    {
      apiVersion: 'resource.k8s.io/v1',
      kind: 'ResourceClaimTemplate',
      metadata,
      spec: { spec: { devices: { requests: [request] } } },
    },
  ];
  const cluster = await startLargeCluster(size);
  try {
    return await withAgent(cluster, async ({ hub, agent }) => {
      await until('every section to be served', async () => {
        const { notEvaluated } = (await hub.admin.fit({ workload })).clusters[0]!;
        if (notEvaluated.length > 0) throw new Error(notEvaluated.join('; '));
        return true;
      });
      const { peak, cpu } = usage(agent);
      const work = `Agent, ${size.nodes} nodes, ${size.pods} pods, ${size.volumes} more with a volume each, and ${size.devices} devices`;
      return [
        { work: `${work}: peak memory`, figure: `${peak.toFixed(1)} MiB`, target: 'under 250 MiB' },
        { work: `${work}: CPU until all is served`, figure: `${cpu.toFixed(1)} s` },
      ];
    });
  } finally {
    await cluster.plane.close();
  }
}

/** Both benchmarks on one cluster. With no seconds of changes, only the first. */
export async function benchAgent(size: ClusterSize, seconds: number) {
  const cluster = await startLargeCluster(size);
  try {
    return [
      ...(await benchAgentStart(cluster)),
      ...(seconds > 0 ? await benchAgentChanges(cluster, seconds) : []),
    ];
  } finally {
    await cluster.plane.close();
  }
}
