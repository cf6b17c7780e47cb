import { computed, signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import { HubError } from '#client/errors.js';
import type { ClusterSelectors } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { isVisible, localTime } from './clock.js';
import { followFleet } from './follow-fleet.js';
import { param } from './route.js';
import { replaceRefusedToken } from './single-sign-on.js';

/** Two pings in a row have gone unanswered by then. */
const LIVE_FOR_MS = 5000;

/** When the hub last confirmed what the page shows, by the browser's clock, and why it has not since. */
export const contact = signal<{ time?: number; failure?: string }>({});

/** Live only on the hub's recent word, so that neither a hidden tab nor a frozen hub can leave it standing. */
export const connection = computed(() => {
  const { time, failure } = contact.value;
  if (failure) return 'Offline';
  return time !== undefined && Math.abs(localTime.value - time) < LIVE_FOR_MS ? 'Live' : 'Connecting';
});

export interface LiveFleet {
  /** A new array after every change. Absent until the first list. */
  clusters?: Cluster[];
  /** `clusters` are those of the selectors before. */
  isSuperseded: boolean;
  /** The hub's error message, if it refuses these selectors. */
  refusal?: string;
}

export function selectorsInRoute(): ClusterSelectors {
  return { labelSelector: param('labels'), propertySelector: param('properties') };
}

/** A hidden tab closes its watch, since a browser allows all tabs together six connections to a host. */
export function useLiveFleet(selectors: ClusterSelectors): LiveFleet {
  const key = JSON.stringify(selectors);
  const [state, setState] = useState<{ key?: string; clusters?: Cluster[]; refusal?: string }>({});
  useEffect(() => {
    if (!isVisible.value) return;
    const stop = new AbortController();
    followFleet(selectors, stop.signal, {
      onClusters: (clusters) => setState({ key, clusters }),
      onContact: (error) =>
        (contact.value = error ? { ...contact.peek(), failure: error.message } : { time: Date.now() }),
    }).catch((error: Error) => {
      if (error instanceof HubError && [401, 403].includes(error.status)) replaceRefusedToken(error.message);
      else setState({ key, refusal: error.message });
    });
    return () => stop.abort();
  }, [key, isVisible.value]);
  const isSuperseded = state.key !== key;
  return { clusters: state.clusters, isSuperseded, refusal: isSuperseded ? undefined : state.refusal };
}
