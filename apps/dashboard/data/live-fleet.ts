import { useEffect, useState } from 'preact/hooks';
import { HubError } from '#client/errors.js';
import type { ClusterSelectors } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { hubTime } from './clock.js';
import { hub } from './hub-client.js';
import { SharedValue } from './shared-value.js';
import { signOut } from './token.js';

const RENDER_EVERY_MS = 250;
const RELIST_MS = { least: 5000, perCluster: 15 };

export interface LiveFleet {
  /** A new array after every change. Absent until the first list. */
  clusters?: Cluster[];
  /** The hub's error message, if it refuses these selectors. */
  refusal?: string;
  outage?: { since: number; cause: string };
}

const visible = new SharedValue(!document.hidden);
document.addEventListener('visibilitychange', () => visible.set(!document.hidden));

/** A hidden tab closes its watch, since a browser allows all tabs together six connections to a host. */
export function useLiveFleet(selectors: ClusterSelectors): LiveFleet {
  const key = JSON.stringify(selectors);
  const [state, setState] = useState<{ key: string; fleet: LiveFleet }>();
  const isVisible = visible.use();
  useEffect(() => {
    if (!isVisible) return;
    const stop = new AbortController();
    void follow(selectors, stop.signal, (change) => {
      if (stop.signal.aborted) return;
      setState((old) => ({ key, fleet: { ...(old?.key === key && old.fleet), ...change } }));
    });
    return () => stop.abort();
  }, [key, isVisible]);
  return state?.key === key ? state.fleet : {};
}

async function follow(
  selectors: ClusterSelectors,
  signal: AbortSignal,
  report: (change: LiveFleet) => void,
): Promise<void> {
  let clusters: Map<string, Cluster> | undefined;
  let heardAt = hubTime.get();
  let isWatching = false;
  let renderTimer: number | undefined;
  let listTimer: number | undefined;

  function render(): void {
    renderTimer = undefined;
    heardAt = hubTime.get();
    report({ clusters: clusters && [...clusters.values()] });
  }

  function noteConnection(error?: Error): void {
    report({ outage: error && { since: heardAt, cause: error.message } });
  }

  // A heartbeat makes no event, and nor do figures that turn stale while the hub's workers are down.
  async function refreshAges(): Promise<void> {
    try {
      if (!isWatching) return;
      for (const listed of (await hub.listClusters(selectors)).items) {
        const known = clusters?.get(listed.name);
        if (known && Number(listed.revision) >= Number(known.revision)) clusters?.set(listed.name, listed);
      }
      if (isWatching) noteConnection();
      render();
    } catch (error) {
      noteConnection(error as Error);
    } finally {
      if (!signal.aborted) refreshLater();
    }
  }

  function refreshLater(): void {
    const wait = Math.max(RELIST_MS.least, RELIST_MS.perCluster * (clusters?.size ?? 0));
    listTimer = window.setTimeout(() => void refreshAges(), wait);
  }

  function onConnection(error?: Error): void {
    isWatching = !error;
    noteConnection(error);
  }

  refreshLater();
  try {
    for await (const event of hub.watch({ ...selectors, signal, onConnection })) {
      if (event.type === 'LISTED') {
        clusters = new Map(event.clusters.map((cluster) => [cluster.name, cluster]));
        render();
        continue;
      }
      if (event.type === 'UPDATED') clusters?.set(event.name, event.cluster);
      else clusters?.delete(event.name);
      renderTimer ??= window.setTimeout(render, RENDER_EVERY_MS);
    }
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof HubError && [401, 403].includes(error.status)) signOut(message);
    else report({ refusal: message, clusters: undefined, outage: undefined });
  } finally {
    isWatching = false;
    clearTimeout(listTimer);
  }
}
