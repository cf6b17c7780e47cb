import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose';

export async function newKey(kid: string) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  return {
    jwk: { ...(await exportJWK(publicKey)), kid },
    sign: (claims: JWTPayload, header: object = {}) =>
      new SignJWT({ exp: Math.floor(Date.now() / 1000) + 600, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid, ...header })
        .sign(privateKey),
  };
}

export type Key = Awaited<ReturnType<typeof newKey>>;

/** Serves discovery and keys, for the tokens and faults that a real issuer will not produce. */
export async function startIssuer(...keys: Key[]) {
  const state = { keys, requests: 0, hangs: false };
  const server = createServer((request, response) => {
    state.requests++;
    const body =
      request.url === '/keys'
        ? { keys: state.keys.map(({ jwk }) => jwk) }
        : { issuer: url, jwks_uri: `${url}/keys` };
    if (!state.hangs) response.end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, { url, close: () => server.close().closeAllConnections() });
}
