import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A relay to a port on loopback, whose connections can be cut, left hanging or sent elsewhere. */
export async function startFaultyLink(port: number) {
  const pairs = new Set<[Socket, Socket]>();
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    const pair: [Socket, Socket] = [client, connect({ host: '127.0.0.1', port, noDelay: true })];
    pairs.add(pair);
    for (const socket of pair) {
      sockets.add(socket.on('error', () => {}));
      socket.on('close', () => {
        sockets.delete(socket);
        if (pairs.delete(pair)) pair.forEach((each) => each.destroy());
      });
    }
    client.pipe(pair[1]).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    /** New connections go to this port, as after a change in DNS. The open ones stay where they are. */
    redirect: (to: number) => void (port = to),
    /** The open connections swallow everything from now on and never close, as after a lost NAT entry. */
    hang() {
      for (const socket of [...pairs].flat()) socket.unpipe().resume();
      pairs.clear();
    },
    close: () => {
      server.close();
      cut();
    },
  };
}
