import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Passes TCP on to a loopback port. It counts what clients send, and fails in the ways that networks do. */
export async function startRelay(targetPort: number) {
  const pairs = new Set<[client: Socket, target: Socket]>();
  const sockets = new Set<Socket>();
  const state = { bytesSent: 0, dropsNewConnections: false };
  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    const pair: [Socket, Socket] = [client, target];
    for (const socket of pair) {
      sockets.add(socket.on('error', () => {}));
      socket.on('close', () => {
        sockets.delete(socket);
        if (pairs.delete(pair)) pair.forEach((each) => each.destroy());
      });
    }
    if (state.dropsNewConnections) return;
    pairs.add(pair);
    client.on('data', (chunk) => (state.bytesSent += chunk.length));
    client.pipe(target).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const cut = () => sockets.forEach((socket) => socket.destroy());
  return Object.assign(state, {
    port: (server.address() as AddressInfo).port,
    cut,
    /** Like `cut`, with a TCP reset. */
    reset: () => sockets.forEach((socket) => socket.resetAndDestroy()),
    /** The open connections swallow everything from now on and never close, as after a lost NAT entry. */
    silence: () => {
      for (const socket of [...pairs].flat()) socket.unpipe().resume();
      pairs.clear();
    },
    /** New connections go to this port, as after a change in DNS. The open ones stay where they are. */
    redirect: (port: number) => void (targetPort = port),
    close: () => {
      server.close();
      cut();
    },
  });
}
