import type { ClusterSelectors } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { hub } from './hub-client.js';

const RENDER_EVERY_MS = 250;
const PING_MS = 2000;
const RELIST_MS = { least: 5000, perCluster: 15 };

interface Listener {
  onClusters: (clusters: Cluster[]) => void;
  /** With nothing each time that the hub confirms the clusters, and with the cause when it cannot. */
  onContact: (error?: Error) => void;
}

/** Keeps the selected clusters current until the signal aborts. Throws if the hub refuses the token or the selectors. */
export async function followFleet(
  selectors: ClusterSelectors,
  signal: AbortSignal,
  listener: Listener,
): Promise<void> {
  let clusters = new Map<string, Cluster>();
  let isWatching = false;
  let hasEnded = false;
  let renderTimer: number | undefined;
  const isOver = (): boolean => hasEnded || signal.aborted;

  function render(): void {
    renderTimer = undefined;
    if (!isOver()) listener.onClusters([...clusters.values()]);
  }

  function noteContact(error?: Error): void {
    if (!isOver()) listener.onContact(error);
  }

  function onConnection(error?: Error): void {
    isWatching = !error;
    noteContact(error);
  }

  async function repeat(pauseMs: () => number, request: () => Promise<unknown>): Promise<void> {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, pauseMs()));
      if (isOver()) return;
      if (isWatching) await request().then(() => isWatching && noteContact(), noteContact);
    }
  }

  // A heartbeat makes no event, and nor do figures that turn stale while the hub's workers are down.
  async function refreshAges(): Promise<void> {
    for (const listed of (await hub.listClusters(selectors)).items) {
      const known = clusters.get(listed.name);
      if (known && Number(listed.revision) >= Number(known.revision)) clusters.set(listed.name, listed);
    }
    render();
  }

  void repeat(() => Math.max(RELIST_MS.least, RELIST_MS.perCluster * clusters.size), refreshAges);
  // A watch on a frozen hub looks like one on a quiet fleet.
  void repeat(
    () => PING_MS,
    () => hub.listClusters({ limit: 1 }),
  );
  try {
    for await (const event of hub.watch({ ...selectors, signal, onConnection })) {
      if (event.type === 'LISTED') {
        clusters = new Map(event.clusters.map((cluster) => [cluster.name, cluster]));
        noteContact();
        render();
        continue;
      }
      if (event.type === 'UPDATED') clusters.set(event.name, event.cluster);
      else clusters.delete(event.name);
      renderTimer ??= window.setTimeout(render, RENDER_EVERY_MS);
    }
  } finally {
    hasEnded = true;
  }
}
