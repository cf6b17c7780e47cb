import { z } from 'zod';
import { isLoopback } from '#domain/loopback.js';
import { atMost, maybe } from './scalars.js';

const SHA256_OF_NOTHING = 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855';

export const claimValue = z
  .string()
  .regex(/^[!-~]{1,512}$/, 'expected 1 to 512 ASCII characters, and no space');

/** Keys that came over plain HTTP could be anybody's. */
export function isSafeIssuer(issuer: string): boolean {
  if (!URL.canParse(issuer)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(issuer);
  const isProtected = protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
  return isProtected && !(username || password || search || hash);
}

const part = z
  .string()
  .regex(/^[\w=-]{1,2048}$/, 'expected base64url')
  .optional();

const publicKey = z.object({
  kty: z.enum(['RSA', 'EC', 'OKP']),
  kid: claimValue.optional(),
  alg: claimValue.optional(),
  use: claimValue.optional(),
  crv: claimValue.optional(),
  n: part,
  e: part,
  x: part,
  y: part,
  d: z.never('this is a private key: give the public one, and replace the pair').optional(),
});

/** YAML that embeds a key set often holds it as text. */
function unquoted(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

const keySet = z.preprocess(
  unquoted,
  z.object(
    { keys: atMost(32, z.array(publicKey).min(1, 'expected a key at least')) },
    'expected a key set: {"keys": [...]}',
  ),
);

const serviceAccount = z
  .strictObject({
    issuer: claimValue.describe("Exactly as in the token's iss, with any closing slash."),
    subject: claimValue.describe('Such as system:serviceaccount:fleetgauge:fleetgauge-agent.'),
    audience: claimValue,
    jwks: maybe(keySet).describe("The issuer's /openid/v1/jwks. Without it, the hub asks the issuer."),
  })
  .refine(({ issuer, jwks }) => jwks !== undefined || isSafeIssuer(issuer), {
    path: ['issuer'],
    error: 'to be asked for its keys it must be an https URL; or give jwks',
  });

export const agentIdentitySchema = z
  .strictObject({
    tokenSha256: maybe(
      z
        .string()
        .trim()
        .regex(/^[0-9a-fA-F]{64}$/, 'expected 64 hexadecimal digits')
        .toLowerCase()
        .refine((hash) => hash !== SHA256_OF_NOTHING, 'this is the hash of an empty token'),
    ).describe('Of a token that you made and keep.'),
    serviceAccount: maybe(serviceAccount),
  })
  .describe('Who may report on the cluster, besides the holders of its tokens. It is shown to admins only.');
