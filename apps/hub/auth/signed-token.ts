// JSON Web Tokens, from a cluster's API server or from an OpenID provider.
import { decodeJwt, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { HttpProblem } from '../http/problem.js';

/** None with a shared secret: a public key could be passed off as one. */
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
  .concat('EdDSA', 'Ed25519');

/** How far the issuer's clock may be ahead of the hub's. */
const SKEW_SECONDS = 60;

/** Its message is for the debug log. */
export class TokenRefused extends Error {}

/** Not yet verified: it only chooses among the issuers that an admin has named. Undefined for another kind of token. */
export function issuerIn(token: string): string | undefined {
  try {
    return String(decodeJwt(token).iss);
  } catch {
    return undefined;
  }
}

export async function verifiedClaims(
  token: string,
  keys: JWTVerifyGetKey,
  expected: { issuer: string; audience: string | string[]; subject?: string },
): Promise<JWTPayload & { exp: number; sub: string }> {
  const options = {
    ...expected,
    algorithms: ALGORITHMS,
    requiredClaims: ['exp', 'sub'],
    clockTolerance: SKEW_SECONDS,
  };
  const { payload } = await jwtVerify<{ exp: number; sub: string }>(token, keys, options).catch(
    (error: Error) => {
      throw error instanceof HttpProblem ? error : new TokenRefused(error.message);
    },
  );
  if (payload.exp * 1000 <= Date.now()) throw new TokenRefused('it has expired');
  return payload;
}
