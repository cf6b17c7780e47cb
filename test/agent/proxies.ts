// What stands between an agent and its servers in real networks. Each leads only to the loopback ports it is given.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type IncomingMessage, request as requestHttp, type ServerResponse } from 'node:http';
import { request as requestHttps } from 'node:https';
import { type AddressInfo, connect, createServer } from 'node:net';
import type { Duplex } from 'node:stream';
import { onTestFinished } from 'vitest';
import { startLoopbackServer } from './loopback-server.js';

/** Host names that only the proxy knows, each with its loopback port. */
type Names = Record<string, number>;

function forward(request: IncomingMessage, response: ServerResponse, port: number, caFile?: string) {
  const { pathname, search } = new URL(request.url!, 'http://proxy');
  const { method, headers } = request;
  const options = { host: '127.0.0.1', port, method, headers, path: pathname + search };
  const onward = (caFile ? requestHttps : requestHttp)(
    { ...options, ca: caFile && readFileSync(caFile) },
    (answer) => {
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    },
  );
  response.on('close', () => onward.destroy());
  request.pipe(onward.on('error', () => response.destroy()));
}

function tunnel(client: Duplex, port: number | undefined, greeting: string | Buffer) {
  if (!port) return void client.destroy();
  const target = connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('error', () => undefined).on('close', () => target.destroy());
  client.write(greeting);
  client.pipe(target).pipe(client);
}

/** A reverse proxy. `intercept` gives true for a request that it has answered itself. */
export async function startIngress(
  { port, caFile }: { port: number; caFile?: string },
  intercept: (request: IncomingMessage, response: ServerResponse) => boolean,
) {
  const { url, close } = await startLoopbackServer((request, response) => {
    if (!intercept(request, response)) forward(request, response, port, caFile);
  });
  onTestFinished(close);
  return url;
}

/** Asks for the password `p@ss`, and like Squid allows no tunnel to port 80. */
export async function startHttpProxy(names: Names) {
  const isAllowed = ({ headers }: IncomingMessage) =>
    headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}`;
  const { server, url, close } = await startLoopbackServer((request, response) => {
    const port = names[new URL(request.url!).hostname];
    if (port && isAllowed(request)) forward(request, response, port);
    else response.writeHead(403).end();
  });
  server.on('connect', (request: IncomingMessage, client: Duplex) => {
    const [host, port] = request.url!.split(':');
    tunnel(client, isAllowed(request) && port !== '80' ? names[host!] : undefined, 'HTTP/1.1 200 OK\r\n\r\n');
  });
  onTestFinished(close);
  return url.replace('//', '//me:p%40ss@');
}

/** SOCKS 5, for names only: it refuses an address that the client has resolved. */
export async function startSocksProxy(names: Names) {
  const DOMAIN_NAME = 3;
  const server = createServer((client) => {
    client.on('error', () => undefined);
    client.once('data', () => {
      client.write(Buffer.of(5, 0));
      client.once('data', (request: Buffer) => {
        const name = request[3] === DOMAIN_NAME ? request.toString('latin1', 5, 5 + request[4]!) : '';
        tunnel(client, names[name], Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
      });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
