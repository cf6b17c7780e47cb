import { FleetgaugeClient } from '#client/client.js';
import { setClockBy } from './clock.js';
import { session } from './token.js';

export const HUB_URL = new URL('.', location.href).href.replace(/\/$/, '');

function clientWith(token: string | (() => string)): FleetgaugeClient {
  return new FleetgaugeClient({
    hub: HUB_URL,
    token,
    timeoutMs: 15_000,
    async fetch(url, request) {
      const response = await fetch(url, { ...request, cache: 'no-store' });
      setClockBy(response);
      return response;
    },
  });
}

export const hub = clientWith(() => session.peek().token ?? '');

/** Throws unless the token may read. */
export async function checkToken(token: string): Promise<void> {
  // fetch refuses such characters in a header, with an error that looks like a network failure.
  if (!/^[!-~]+$/.test(token)) throw new Error('a token is one word of ASCII characters');
  await clientWith(token).listClusters({ limit: 1 });
}
