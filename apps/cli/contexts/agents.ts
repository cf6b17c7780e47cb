import type { Logger } from 'pino';
import { startAgent } from '#agent/agent.js';
import { FleetgaugeClient } from '#client/client.js';
import type { ClientOptions } from '#client/transport.js';
import { type Choice, clusterUidOf, onePerCluster } from './members.js';

/** Registers a cluster for each chosen context and runs its agent. A broken context is logged and left out. */
export async function startContextAgents(
  choice: Choice,
  { hub, kubeconfig, logger }: { hub: ClientOptions; kubeconfig?: string; logger: Logger },
): Promise<{ stop(): Promise<unknown> }> {
  const client = new FleetgaugeClient(hub);
  const skip = (context: string, reason: string): undefined => {
    logger.warn({ context }, `context ${context} is left out: ${reason}`);
  };
  const identified = await Promise.all(
    choice.members.map(async (member) => ({
      ...member,
      uid: await clusterUidOf(kubeconfig, member.context),
    })),
  );
  const { items } = await client.listClusters();
  const { members, skipped } = onePerCluster(
    identified,
    new Map(items.map((it) => [it.clusterUid, it.name])),
  );
  for (const { context, reason } of [...choice.skipped, ...skipped]) skip(context, reason);

  const agents = await Promise.all(
    members.map(async ({ context, cluster }) => {
      try {
        await client.putCluster(cluster);
        logger.info({ context, cluster }, `context ${context} reports as cluster ${cluster}`);
        return await startAgent({ cluster, hub, kubeconfig, context, logger });
      } catch (error) {
        return skip(context, (error as Error).message);
      }
    }),
  );
  return { stop: () => Promise.all(agents.map(async (agent) => agent?.stop())) };
}
