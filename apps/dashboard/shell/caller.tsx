import type { JSX } from 'preact';
import { useCaller } from '../data/caller.js';

/** Who is signed in. A scope is said on every page, or a team's totals would pass for the fleet's. */
export function CallerLine(): JSX.Element | null {
  const caller = useCaller();
  if (!caller) return null;
  const { id, description, role, team, clusterSelector, namespaces } = caller;
  if (!id.startsWith('oidc:') && !(team ?? clusterSelector ?? namespaces)) return null;
  return (
    <p class="muted">
      Signed in as {description ?? 'a token'} ({role}
      {team && `, team ${team}`}).
      {clusterSelector && (
        <>
          {' '}
          You see only the clusters with <code>{clusterSelector}</code>.
        </>
      )}
      {namespaces && (
        <>
          {' '}
          Pods are listed only in <code>{namespaces.join(', ')}</code>; a cluster’s figures count all its
          pods.
        </>
      )}
    </p>
  );
}
