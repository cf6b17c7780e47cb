import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { HubSettings } from '../settings.js';

const WAITING = {
  type: 'about:blank',
  title: 'Service Unavailable',
  status: 503,
  detail: 'the hub is waiting for its database',
};

const answer: RequestListener = ({ url = '' }, response) => {
  const [path] = url.split('?');
  const send = (status: number, body: object, type = 'application/json'): void => {
    const headers = {
      'content-type': type,
      connection: 'close',
      ...(status === 503 && { 'retry-after': '2' }),
    };
    response.writeHead(status, headers).end(JSON.stringify(body));
  };
  if (path === '/livez') send(200, { status: 'ok' });
  else if (path === '/readyz') send(503, { status: 'failing', checks: { database: 'failing' } });
  else send(503, WAITING, 'application/problem+json');
};

/** Answers on the hub's port while it waits for Postgres: alive, and not ready. Gives the function that stops it. */
export async function serveWhileStarting({ host, port, tls }: HubSettings): Promise<() => void> {
  const server = tls ? createTlsServer({ cert: tls.cert, key: tls.key }, answer) : createServer(answer);
  await once(server.listen(port, host), 'listening');
  return () => server.close().closeAllConnections();
}
