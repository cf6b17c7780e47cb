import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';

export interface ProbeAddress {
  host: string;
  /** 0 takes a free one. */
  port: number;
}

export interface Probed {
  /** For each named check, why it fails, if it does. */
  checks(): Record<string, string | undefined>;
  metrics(): Promise<string>;
}

export interface ProbeServer {
  url: string;
  close(): Promise<void>;
}

/** Serves /livez, /readyz and /metrics. */
export async function startProbeServer({ host, port }: ProbeAddress, probed: Probed): Promise<ProbeServer> {
  const server = createServer(({ url = '' }, response) => {
    const [path] = url.split('?');
    if (path === '/livez') reply(response, 200, 'ok\n');
    else if (path === '/readyz') replyWithChecks(response, Object.entries(probed.checks()));
    else if (path === '/metrics')
      void probed.metrics().then((text) => reply(response, 200, text, '; version=0.0.4'));
    else reply(response, 404, 'the agent serves /livez, /readyz and /metrics\n');
  });
  // Given no host, Node binds ::, or 0.0.0.0 on a kernel without IPv6, where asking for :: would fail.
  await once(server.listen(port, host === '::' ? undefined : host), 'listening').catch((cause: Error) => {
    throw new Error(`cannot serve the probes: ${cause.message}`, { cause });
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function replyWithChecks(response: ServerResponse, checks: [string, string | undefined][]): void {
  const lines = checks.map(([name, fault]) => (fault ? `[-]${name} failed: ${fault}\n` : `[+]${name} ok\n`));
  reply(response, checks.some(([, fault]) => fault) ? 503 : 200, lines.join(''));
}

function reply(response: ServerResponse, status: number, text: string, parameters = ''): void {
  response.writeHead(status, { 'content-type': `text/plain${parameters}; charset=utf-8` }).end(text);
}
