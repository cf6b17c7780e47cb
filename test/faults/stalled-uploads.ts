import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Stays within a cluster's rate limit, which would otherwise refuse most of them at once. */
const PAUSE_MS = 20;

/** Opens snapshot uploads that send their first byte and then nothing. Gives the function that drops them. */
export async function stallUploads(port: number, cluster: string, token: string, count: number) {
  const start = [
    `POST /v1/clusters/${cluster}/snapshots HTTP/1.1`,
    'host: 127.0.0.1',
    `authorization: Bearer ${token}`,
    'content-type: application/json',
    'content-length: 1000',
    '',
    '{',
  ].join('\r\n');
  const sockets: Socket[] = [];
  while (sockets.length < count) {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    socket.resume().write(start);
    sockets.push(socket);
    await sleep(PAUSE_MS);
  }
  return () => sockets.forEach((socket) => socket.destroy());
}
