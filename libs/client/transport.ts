import type { Problem } from '#contracts/problem.js';
import { HubError, HubUnreachable } from './errors.js';

export interface ClientOptions {
  /** Such as `https://hub.example.com`, with a path if the hub is served under one. */
  hub: string;
  /** A function is called before each request, so that a rotated token is picked up. */
  token: string | (() => string | Promise<string>);
  /** How long one request may take. 60 s by default. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

export interface Call {
  query?: Record<string, string | number | boolean | undefined>;
  /** Bytes are sent as they are, anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Called with the headers of a successful answer. */
  onHeaders?: (headers: Headers) => void;
}

/** HTTP to one hub: the token, the deadline, and failures turned into HubError or HubUnreachable. */
export class Transport {
  private readonly base: URL;

  constructor(private readonly options: ClientOptions) {
    this.base = new URL(options.hub.replace(/\/*$/, '/'));
  }

  async json<T>(method: string, path: string, call: Call = {}): Promise<T> {
    const controller = new AbortController();
    const timeoutMs = this.options.timeoutMs ?? 60_000;
    const timer = setTimeout(() => controller.abort(new Error(`no answer in ${timeoutMs} ms`)), timeoutMs);
    const cancel = (): void => controller.abort(call.signal?.reason);
    call.signal?.addEventListener('abort', cancel);
    try {
      call.signal?.throwIfAborted();
      const response = await this.open(method, path, { ...call, signal: controller.signal });
      call.onHeaders?.(response.headers);
      return (response.status === 204 ? undefined : await this.reach(response.json())) as T;
    } finally {
      clearTimeout(timer);
      call.signal?.removeEventListener('abort', cancel);
    }
  }

  /** A successful response with its body unread, and no deadline. */
  async open(method: string, path: string, { query = {}, body, headers, signal }: Call): Promise<Response> {
    const url = new URL(path, this.base);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const { token, fetch: send = fetch } = this.options;
    const request: RequestInit = {
      method,
      signal,
      headers: {
        authorization: `Bearer ${typeof token === 'string' ? token : await token()}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body instanceof Uint8Array ? (body as Uint8Array<ArrayBuffer>) : JSON.stringify(body),
    };
    const response = await this.reach(send(url, request));
    if (response.ok) return response;
    throw new HubError(
      await this.problemOf(response),
      Number(response.headers.get('retry-after')) || undefined,
    );
  }

  private async problemOf(response: Response): Promise<Problem> {
    const { status, statusText: title } = response;
    if (response.headers.get('content-type')?.startsWith('application/problem+json')) {
      return (await this.reach(response.json())) as Problem;
    }
    await response.body?.cancel();
    return { type: 'about:blank', status, title, detail: `${this.base.origin} answered ${status} ${title}` };
  }

  /** Reports a network failure in `step` as HubUnreachable. */
  reach<T>(step: Promise<T>): Promise<T> {
    return step.catch((cause: unknown) => {
      throw new HubUnreachable(this.base.origin, cause);
    });
  }
}
