import { readStatusConfigMap } from '#contracts/autoscaler-status.js';
import { resourceOf, UNFINISHED_PODS } from '#kube/resources.js';
import type { Feed } from './feed.js';
import { ObjectStore } from './object-store.js';
import { PodStore } from './pod-store.js';
import { type AgentContext, Reflector } from './reflector.js';

/** The reflector that fills a feed from its section's Kubernetes resource. */
export function sectionReflector(
  context: AgentContext,
  feed: Feed,
  beforeServing?: () => Promise<void>,
): { run(): Promise<void> } {
  const { name } = feed;
  return name === 'pods'
    ? new Reflector(context, {
        feed,
        beforeServing,
        resource: UNFINISHED_PODS,
        newStore: () => new PodStore(),
      })
    : new Reflector(context, {
        feed,
        beforeServing,
        resource: resourceOf(name),
        newStore: () => new ObjectStore(name, name === 'autoscalerStatus' ? readStatusConfigMap : undefined),
      });
}
