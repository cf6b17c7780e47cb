// A cluster's ETag is "REGISTRATION.DOCUMENT", two hashes. If-None-Match compares both, so a 304 hides no change.
// If-Match compares only the first, so heartbeats and new figures do not make an edit fail.
import { canonicalJson } from '#domain/ordering.js';
import { digestOf } from '#store/payload.js';
import type { RegisteredCluster } from '#store/repositories/registry.js';

function registrationHash({
  id,
  labels,
  taints,
  properties,
  staleAfterMs,
  nodePools,
  agent,
}: RegisteredCluster): string {
  const optional = [...(nodePools ?? []), ...(agent ? [agent] : [])];
  return digestOf(canonicalJson([id, labels, taints, properties, staleAfterMs, ...optional])).slice(0, 22);
}

export function clusterEtag(registration: RegisteredCluster, documentEtag: string): string {
  return `"${registrationHash(registration)}.${documentEtag.slice(1)}`;
}

/** Takes weak tags too, since a proxy that compresses an answer makes its tag weak. */
export function meetsIfMatch(header: string, registration: RegisteredCluster): boolean {
  return header.trim() === '*' || header.includes(`"${registrationHash(registration)}.`);
}
