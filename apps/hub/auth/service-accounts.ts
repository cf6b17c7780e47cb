import { createPublicKey } from 'node:crypto';
import { createLocalJWKSet, type JWTVerifyGetKey } from 'jose';
import type { PublicKey, ServiceAccount } from '#domain/access/agent-identity.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { getOrCreate } from '#domain/lookup.js';
import type { Registration } from '#domain/registry/registration.js';
import type { Log } from '../log.js';
import { IssuerKeys } from './issuer-keys.js';
import { verifiedClaims } from './signed-token.js';

const LEAST_RSA_BITS = 2048;

/** Verifies agents' projected service-account tokens. */
export class ServiceAccounts {
  private readonly discovered = new Map<string, IssuerKeys>();
  private readonly uploaded = new WeakMap<object, JWTVerifyGetKey>();

  constructor(private readonly log: Log) {}

  /** The cluster's service account, if it is of this issuer. */
  trustedBy(cluster: Registration | undefined, issuer: string | undefined): ServiceAccount | undefined {
    const account = cluster?.agent?.serviceAccount;
    return account?.issuer === issuer ? account : undefined;
  }

  async verify(token: string, { jwks, ...expected }: ServiceAccount): Promise<void> {
    const { issuer } = expected;
    const keys = jwks
      ? getOrCreate(this.uploaded, jwks, () => createLocalJWKSet(jwks))
      : getOrCreate(this.discovered, issuer, () => new IssuerKeys(issuer, this.log)).keyFor;
    await verifiedClaims(token, keys, expected);
  }
}

/** Refuses a key with which no token could be verified. */
export function checkKeys(keys: readonly PublicKey[]): void {
  keys.forEach((key, index) => {
    try {
      const { modulusLength = Infinity } = createPublicKey({ key, format: 'jwk' }).asymmetricKeyDetails ?? {};
      if (modulusLength < LEAST_RSA_BITS)
        throw new Error(`it has ${modulusLength} bits, and needs ${LEAST_RSA_BITS}`);
      if (keys.length > 1 && keys.findIndex(({ kid }) => kid === key.kid) < index)
        throw new Error('another has the same kid');
    } catch (error) {
      throw new InvalidInput(
        `not a usable public key: ${(error as Error).message}`,
        `agent.serviceAccount.jwks.keys[${index}]`,
      );
    }
  });
}
