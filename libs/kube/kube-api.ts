import { setMaxListeners } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BodyParser, readBody, wholeBody } from './body-parser.js';
import { connectionPool } from './connection-pool.js';
import { Credentials } from './credentials.js';
import { decodeStatus, parseJson, statusError } from './encodings.js';
import { KubeError } from './kube-error.js';
import type { KubeconfigOptions } from './kubeconfig.js';
import { parseProxy, proxyFor } from './proxy-variables.js';

const SILENCE_MS = 30_000;
const MAX_ATTEMPTS = 4;
const MAX_RETRY_AFTER_SECONDS = 60;

export interface KubeCall {
  query?: Record<string, string | number | boolean | undefined>;
  /** Sent as JSON. */
  body?: unknown;
  /** For a patch, such as `application/apply-patch+yaml`. */
  contentType?: string;
  accept?: string;
  /** The call fails once the server has sent nothing for this long. 30 s by default. */
  silenceMs?: number;
  /**
   * A call that is answered with 429 waits and tries again, unless the server asks for a longer wait than this.
   * Set it where the caller's data goes out of date in the meantime.
   */
  longestWaitSeconds?: number;
  signal?: AbortSignal;
}

/** Gives the parser for a successful answer. */
type ParserFor<Result> = (contentType: string) => BodyParser<Result>;

type Outcome<Result> = { result: Result } | { error: KubeError };

/** Requests to the API server of one kubeconfig context. Every failure is a KubeError. */
export class KubeApi {
  private readonly closing = new AbortController();
  private readonly credentials: Credentials;
  private readonly pool: Promise<http.Agent>;
  /** Its address without any password, for messages. */
  readonly origin: string;

  /** Throws at once if the kubeconfig or the context is missing. */
  constructor(options: KubeconfigOptions = {}) {
    setMaxListeners(0, this.closing.signal);
    this.credentials = new Credentials(options, this.closing.signal);
    const { cluster } = this.credentials.access;
    const proxy = cluster.proxyUrl
      ? parseProxy(cluster.proxyUrl, `the proxy-url of cluster "${cluster.name}"`)
      : proxyFor(cluster.server);
    this.origin = new URL(cluster.server).origin;
    this.pool = connectionPool(cluster.server, proxy);
  }

  /** JSON in, JSON out. */
  request<Answer = unknown>(method: string, path: string, call: KubeCall = {}): Promise<Answer> {
    return this.stream(method, path, call, () => wholeBody(parseJson<Answer>));
  }

  /** Resolves when the whole answer has been read. */
  async stream<Result>(
    method: string,
    path: string,
    call: KubeCall,
    parserFor: ParserFor<Result>,
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.attempt(method, path, call, parserFor);
      if ('result' in outcome) return outcome.result;
      const { error } = outcome;
      const { longestWaitSeconds = Infinity } = call;
      const seconds = error.retryAfterSeconds || 1;
      if (error.status === 401 && attempt === 1) {
        this.credentials.discard();
      } else if (error.status === 429 && attempt < MAX_ATTEMPTS && seconds <= longestWaitSeconds) {
        await sleep(seconds * 1000, undefined, { signal: this.closing.signal }).catch(() => undefined);
      } else {
        throw error;
      }
    }
  }

  /** Ends every call in progress. */
  async close(): Promise<void> {
    this.closing.abort();
    (await this.pool).destroy();
  }

  private async attempt<Result>(
    method: string,
    path: string,
    call: KubeCall,
    parserFor: ParserFor<Result>,
  ): Promise<Outcome<Result>> {
    const { silenceMs = SILENCE_MS } = call;
    const ending = new AbortController();
    const end = (): void => ending.abort(new KubeError('Cancelled', 'the request was cancelled'));
    const silence = setTimeout(() => {
      ending.abort(new KubeError('Timeout', `${this.origin} sent nothing for ${silenceMs / 1000} s`));
      void this.dropIdleConnections();
    }, silenceMs);
    const signals = [this.closing.signal, ...(call.signal ? [call.signal] : [])];
    for (const signal of signals) signal.addEventListener('abort', end);
    if (signals.some(({ aborted }) => aborted)) end();

    try {
      const response = await this.open(method, path, call, ending.signal);
      const { statusCode = 0, headers } = response;
      const contentType = headers['content-type'] ?? '';
      response.on('data', () => silence.refresh());
      if (statusCode < 300) return { result: await readBody(response, parserFor(contentType), path) };
      const status = decodeStatus(await buffer(response), contentType);
      const message = status.message ?? `${this.origin} answered ${path} with ${statusCode}`;
      const error = statusError({ reason: status.reason, message, code: statusCode });
      error.retryAfterSeconds = Math.min(Number(headers['retry-after']) || 0, MAX_RETRY_AFTER_SECONDS);
      return { error };
    } catch (error) {
      if (ending.signal.aborted) throw ending.signal.reason;
      if (error instanceof KubeError) throw error;
      const { reason, message } = KubeError.from(error, 'Unreachable');
      throw new KubeError(reason, `cannot reach ${this.origin}: ${message}`);
    } finally {
      clearTimeout(silence);
      for (const signal of signals) signal.removeEventListener('abort', end);
    }
  }

  private open(method: string, path: string, call: KubeCall, signal: AbortSignal): Promise<IncomingMessage> {
    const { query = {}, body, accept = 'application/json', contentType = 'application/json' } = call;
    // The server's address may have a path of its own, as behind Rancher.
    const url = new URL(this.credentials.access.cluster.server + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      Promise.all([this.credentials.get(), this.pool])
        .then(([signed, agent]) => {
          const headers = {
            ...signed.headers,
            accept,
            'user-agent': 'fleetgauge',
            ...(body !== undefined && { 'content-type': contentType }),
          };
          (url.protocol === 'https:' ? https : http)
            .request(url, { ...signed, method, headers, agent, signal }, resolve)
            .on('error', reject)
            .end(JSON.stringify(body));
        })
        .catch(reject);
    });
  }

  /** Whatever silenced one connection has probably silenced the idle ones too. */
  private async dropIdleConnections(): Promise<void> {
    for (const socket of Object.values((await this.pool).freeSockets).flat()) socket?.destroy();
  }
}
