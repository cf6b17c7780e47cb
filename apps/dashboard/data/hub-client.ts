import { FleetgaugeClient } from '#client/client.js';
import { setClockBy } from './clock.js';
import { session } from './token.js';

export const HUB_URL = new URL('.', location.href).href.replace(/\/$/, '');

export function clientWith(token: string | (() => string)): FleetgaugeClient {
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

export const hub = clientWith(() => session.get().token ?? '');
