import type { Pod } from './objects.js';
import { driverOfDisk } from './storage-names.js';

/** Marks a disk that a pod names without a claim: `disk:` and then its CSI driver. No claim's name has a colon. */
export const INLINE_DISK = 'disk:';

export const MAX_CLAIM_LENGTH = 320;

/** The names of the claims that a pod uses, in its namespace. Undefined if there are none. */
export function claimsOf({ metadata, spec }: Pod): string[] | undefined {
  let claims: string[] | undefined;
  for (const volume of spec?.volumes ?? []) {
    const { name, persistentVolumeClaim, ephemeral } = volume;
    const driver = driverOfDisk(volume);
    const claim = ephemeral
      ? `${metadata?.name}-${name}`
      : (persistentVolumeClaim?.claimName ?? (driver && INLINE_DISK + driver));
    if (claim) (claims ??= []).push(claim.slice(0, MAX_CLAIM_LENGTH));
  }
  return claims;
}
