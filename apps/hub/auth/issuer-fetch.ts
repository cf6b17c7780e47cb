import type { Dispatcher } from 'undici';
import { getOrCreate } from '#domain/lookup.js';
import { proxyFor } from '#kube/proxy-variables.js';

const TIMEOUT_MS = 5000;
const MAX_RESPONSE_BYTES = 1024 * 1024;

/** By proxy. */
const dispatchers = new Map<string | undefined, Dispatcher>();

/** The hub's `fetch` for issuers: bounded in time and size, through HTTPS_PROXY, and following no redirect. */
export async function issuerFetch(url: string, init: object = {}): Promise<Response> {
  const { Agent, fetch, ProxyAgent } = await import('undici');
  const [uri, limits] = [proxyFor(url)?.href, { maxResponseSize: MAX_RESPONSE_BYTES }];
  const dispatcher = getOrCreate(dispatchers, uri, () =>
    uri ? new ProxyAgent({ uri, ...limits }) : new Agent(limits),
  );
  const response = await fetch(url, {
    ...init,
    dispatcher,
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const { status, headers } = response;
  return new Response(await response.arrayBuffer(), { status, headers: [...headers] });
}

/** `fetch` keeps what went wrong in an error's cause. */
export function causeOf(error: unknown): string {
  const { message, cause } = error as Error;
  return cause instanceof Error ? `${message}: ${causeOf(cause)}` : message;
}
