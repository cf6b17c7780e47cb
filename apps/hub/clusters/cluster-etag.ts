// A cluster's ETag is "REGISTRATION.DOCUMENT", two hashes. If-None-Match compares both, so a 304 hides no change.
// If-Match compares only the first, so heartbeats and new figures do not make an edit fail.
import { canonicalJson } from '#domain/ordering.js';
import { digestOf } from '#store/payload.js';
import type { Registration } from '#store/repositories/clusters.js';

/** `id` tells a cluster from an earlier one of the same name. */
type Registered = Registration & { id: number };

function registrationHash({ id, labels, taints, properties, staleAfterMs, nodePools }: Registered): string {
  return digestOf(canonicalJson([id, labels, taints, properties, staleAfterMs, ...(nodePools ?? [])])).slice(
    0,
    22,
  );
}

export function clusterEtag(registration: Registered, documentEtag: string): string {
  return `"${registrationHash(registration)}.${documentEtag.slice(1)}`;
}

/** Takes weak tags too, since a proxy that compresses an answer makes its tag weak. */
export function meetsIfMatch(header: string, registration: Registered): boolean {
  return header.trim() === '*' || header.includes(`"${registrationHash(registration)}.`);
}
