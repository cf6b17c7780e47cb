import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { FleetgaugeClient } from '#client/client.js';
import type { ClientOptions } from '#client/transport.js';
import { descriptorOf, mapSections, OBJECT_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';
import { KubeApi } from '#kube/kube-api.js';
import type { KubeconfigOptions } from '#kube/kubeconfig.js';
import { Feed, type Feeds } from './feed.js';
import { MemberStatus } from './member-status.js';
import { AgentMetrics } from './metrics.js';
import { type ProbeAddress, startProbeServer } from './probe-server.js';
import { Pusher } from './pusher.js';
import type { AgentContext } from './reflector.js';
import { sectionReflector } from './section-reflector.js';
import { ServedApis } from './served-apis.js';
import { TIMING, type Timing } from './timing.js';

const PUSH_TIMEOUT_MS = 30_000;

export interface AgentOptions extends KubeconfigOptions {
  /** The name under which the hub knows this cluster. */
  cluster: string;
  hub: ClientOptions;
  logger: Logger;
  /** Where to serve /livez, /readyz and /metrics. Nowhere by default. */
  probes?: ProbeAddress;
  /** Optional sections that are not to be watched. */
  skipSections?: readonly SectionName[];
  timing?: Partial<Timing>;
}

export interface Agent {
  probeUrl?: string;
  stop(): Promise<void>;
}

/** Rejects for a bad kubeconfig or a taken port. Once started, the agent outlasts any failure until stopped. */
export async function startAgent(options: AgentOptions): Promise<Agent> {
  const { cluster, hub, kubeconfig, context: kubeContext, skipSections = [] } = options;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const context: AgentContext = {
    api: new KubeApi({ kubeconfig, context: kubeContext }),
    logger: options.logger.child({ cluster }),
    metrics: new AgentMetrics(),
    timing: { ...TIMING, ...options.timing },
    signal: stopping.signal,
  };
  const { api, logger, metrics } = context;

  const client = new FleetgaugeClient({ timeoutMs: PUSH_TIMEOUT_MS, ...hub });
  const pusher = new Pusher(context, { client, cluster });
  const member = new MemberStatus(context, pusher.changed);
  const feeds = mapSections((name) => new Feed(name, logger, pusher.changed));
  for (const name of skipSections) feeds[name].disable();
  const watched = OBJECT_SECTIONS.filter((name) => !skipSections.includes(name));

  const probes =
    options.probes &&
    (await startProbeServer(options.probes, {
      checks: () => ({
        nodes: feeds.nodes.failure?.reason,
        pods: feeds.pods.failure?.reason,
        hub: pusher.failure,
      }),
      metrics: () => metrics.render(Object.values(feeds)),
    }));
  logger.info({ apiServer: api.origin, hub: new URL(hub.hub).origin, probes: probes?.url }, 'agent started');

  const running = Promise.all([
    ...collect(context, feeds, watched, member),
    firstLists(context, feeds, member, pusher).then(() => pusher.run(feeds, () => member.facts)),
  ]);
  return {
    probeUrl: probes?.url,
    async stop() {
      if (stopping.signal.aborted) return;
      stopping.abort();
      await Promise.all([api.close(), probes?.close(), running]);
      logger.info('agent stopped');
    },
  };
}

function collect(
  context: AgentContext,
  feeds: Feeds,
  watched: SectionName[],
  member: MemberStatus,
): Promise<void>[] {
  // Another cluster may have taken over the address, and its figures must not go out under the old UID.
  const beforeServing = (): Promise<void> => member.check();
  const discoverable = watched.filter((name) => descriptorOf(name).resource!.mayBeAbsent);
  const reflectors = watched
    .filter((name) => !discoverable.includes(name))
    .map((name) =>
      sectionReflector(context, feeds[name], feeds[name].isOptional ? undefined : beforeServing),
    );
  return [member, ...reflectors, new ServedApis(context, feeds, discoverable)].map((collector) =>
    collector.run(),
  );
}

/** A section that is still being listed would read as failed, and a restart must not make a cluster look so. */
async function firstLists(
  { signal, timing }: AgentContext,
  feeds: Feeds,
  member: MemberStatus,
  pusher: Pusher,
): Promise<void> {
  const { nodes, pods } = feeds;
  while (!signal.aborted && !(member.facts && (nodes.error || (nodes.isSettled && pods.isSettled)))) {
    await pusher.news(timing.heartbeat);
  }
  const deadline = performance.now() + timing.optionalWait;
  while (
    !signal.aborted &&
    performance.now() < deadline &&
    Object.values(feeds).some((feed) => !feed.isSettled)
  ) {
    await pusher.news(deadline - performance.now());
  }
}
