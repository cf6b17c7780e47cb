import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { Problem } from '#contracts/problem.js';
import { type ParsedSnapshot, snapshotSchema } from '#contracts/snapshot.js';

export interface Refusal {
  problem: Partial<Problem> & { status: number };
  retryAfter?: number;
}

/** Takes snapshots as a hub would, to show what is on the wire and to refuse them at a chosen moment. */
export async function startRecordingHub() {
  const received: { at: number; bytes: number; snapshot: ParsedSnapshot }[] = [];
  const refusals: Refusal[] = [];
  const server = createServer((request, response) => {
    void buffer(request).then((body) => {
      const snapshot = snapshotSchema.parse(JSON.parse(gunzipSync(body).toString()));
      received.push({ at: performance.now(), bytes: body.length, snapshot });
      const refusal = refusals.shift();
      if (!refusal) return response.writeHead(202).end('{"accepted":true}');
      if (refusal.retryAfter) response.setHeader('retry-after', refusal.retryAfter);
      return response
        .writeHead(refusal.problem.status, { 'content-type': 'application/problem+json' })
        .end(JSON.stringify({ detail: 'refused', ...refusal.problem }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    options: { hub: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token: 'agent-token' },
    received,
    /** Each answers one snapshot. */
    refusals,
    latest: () => received.at(-1)?.snapshot,
    close: () => server.close().closeAllConnections(),
  };
}
