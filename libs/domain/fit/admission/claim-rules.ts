// What the API server asks of a new claim: valid fields, a size within the LimitRanges, and room in the quotas.
import type { LimitRange, ResourceQuota } from '../../kubernetes/objects.js';
import { atLeastZero, parseAmount } from '../../kubernetes/quantity.js';
import { own } from '../../lookup.js';
import { bytesOf } from '../../storage/free-volumes.js';
import { claimKey, isShared, type PodClaim } from '../../storage/pod-volumes.js';
import type { Admitted } from './admitted.js';
import { admittedBy, type QuotaCap, stillToCharge } from './quota-charge.js';

const STORAGE_KEY =
  /^(?:(.+)\.storageclass\.storage\.k8s\.io\/|count\/)?(requests\.storage|persistentvolumeclaims)$/;

/** The end of a sentence that starts with the claim's title. */
export function claimFault({ spec, size }: PodClaim, ranges: readonly LimitRange[] = []): string | undefined {
  const { accessModes = [] } = spec;
  if (accessModes.length === 0) return 'must have accessModes';
  if (accessModes.includes('ReadWriteOncePod') && new Set(accessModes).size > 1)
    return 'may not have another access mode beside ReadWriteOncePod';
  if (size === 0n) return 'must request storage';
  for (const { metadata, spec: range } of ranges) {
    for (const { type, min, max } of range?.limits ?? []) {
      if (type !== 'PersistentVolumeClaim') continue;
      if (size < bytesOf(min)) return `is below the minimum storage of LimitRange ${metadata.name}`;
      if (max?.storage && size > bytesOf(max))
        return `is above the maximum storage of LimitRange ${metadata.name}`;
    }
  }
  return undefined;
}

/** For each storage key of a quota, how many more replicas it admits the claims of. A shared claim is charged once. */
export function storageQuotaCaps(
  { metadata: { name, namespace = 'default' }, spec, status }: ResourceQuota,
  asked: Admitted,
  reserved: readonly { request: Admitted; count: number; pending?: number }[],
  notEvaluated: Set<string>,
): QuotaCap[] {
  const newClaimsOf = ({ volumes }: Admitted): PodClaim[] =>
    volumes?.claims.filter((claim) => claim.isNew && claim.namespace === namespace) ?? [];
  const wanted = newClaimsOf(asked);
  if (wanted.length === 0) return [];
  // The only scope that a claim can be in is that of its VolumeAttributesClass.
  const scopes = [
    ...(spec?.scopes ?? []),
    ...(spec?.scopeSelector?.matchExpressions ?? []).map((each) => each.scopeName),
  ];
  if (scopes.includes('VolumeAttributesClass'))
    notEvaluated.add(`ResourceQuota ${name}: its VolumeAttributesClass scope`);
  if (scopes.length > 0) return [];

  return Object.entries(status?.hard ?? spec?.hard ?? {}).flatMap(([key, hard]): QuotaCap[] => {
    const [, className, measure] = STORAGE_KEY.exec(key) ?? [];
    const chargeOf = (claims: Iterable<PodClaim>): bigint =>
      [...claims]
        .filter((claim) => className === undefined || claim.spec.storageClassName === className)
        .reduce((sum, { size }) => sum + (measure === 'requests.storage' ? size : 1n), 0n);
    if (!measure || chargeOf(wanted) === 0n) return [];
    const used = own(status?.used, key);
    if (used === undefined) notEvaluated.add(`ResourceQuota ${name}: its use of ${key} is not yet known`);

    const spent = parseAmount(key, used ?? '0');
    const promised = new Map<string, PodClaim>();
    const charges = reserved.map(({ request, count, pending }) => {
      const claims = newClaimsOf(request);
      for (const claim of claims.filter(isShared)) promised.set(claimKey(claim), claim);
      return { each: chargeOf(claims.filter((claim) => !isShared(claim))), count, pending };
    });
    const unspent = atLeastZero(parseAmount(key, hard) - spent);
    const left = unspent - stillToCharge(spent, charges) - chargeOf(promised.values());
    const ofEach = wanted.filter((claim) => !isShared(claim));
    const paidFor = ofEach.length > 0 ? Math.min(...ofEach.map(({ leftOver = 0 }) => leftOver)) : 0;
    const shared = wanted.filter((claim) => isShared(claim) && !promised.has(claimKey(claim)));
    const charge = {
      title: `ResourceQuota ${name}: ${key}`,
      resource: key,
      left: atLeastZero(left),
      each: chargeOf(ofEach),
      // Reserved replicas that the quota has no room for were granted on these claims.
      paid: atLeastZero(chargeOf(ofEach) * BigInt(paidFor) - atLeastZero(-left)),
      once: new Map(shared.map((claim) => [claimKey(claim), chargeOf([claim])])),
    };
    const { count, reason } = admittedBy(charge, "a replica's claims take");
    return [{ replicas: count, reason, charge }];
  });
}
