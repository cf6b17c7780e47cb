import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Passes TCP on to a loopback port, counting what clients send, and going silent on demand. */
export async function startRelay(targetPort: number) {
  const pairs = new Set<[client: Socket, target: Socket]>();
  const state = { bytesSent: 0, dropsNewConnections: false };
  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    const pair: [Socket, Socket] = [client, target];
    pairs.add(pair);
    client.on('error', () => undefined).on('close', () => pairs.delete(pair) && target.destroy());
    target.on('error', () => client.destroy());
    if (state.dropsNewConnections) return;
    client.on('data', (chunk) => (state.bytesSent += chunk.length));
    client.pipe(target).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(state, {
    port: (server.address() as AddressInfo).port,
    /** Open connections stay open and carry nothing more, as when a load balancer forgets them. */
    silence: () => pairs.forEach((pair) => pair.forEach((socket) => socket.unpipe().pause())),
    reset: () => pairs.forEach(([client]) => client.resetAndDestroy()),
    close() {
      server.close();
      pairs.forEach(([client]) => client.destroy());
    },
  });
}
