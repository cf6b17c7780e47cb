import { connect } from 'node:net';

/** Opens snapshot uploads that send their first byte and then nothing. Gives the function that drops them. */
export function stallUploads(port: number, cluster: string, token: string, count: number) {
  const start = [
    `POST /v1/clusters/${cluster}/snapshots HTTP/1.1`,
    'host: 127.0.0.1',
    `authorization: Bearer ${token}`,
    'content-type: application/json',
    'content-length: 1000',
    '',
    '{',
  ].join('\r\n');
  const sockets = Array.from({ length: count }, () => connect(port, '127.0.0.1').on('error', () => {}));
  for (const socket of sockets) socket.resume().write(start);
  return () => sockets.forEach((socket) => socket.destroy());
}
