import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { Problem } from '#contracts/problem.js';
import { type ParsedSnapshot, snapshotSchema } from '#contracts/snapshot.js';
import type { SectionName } from '#domain/snapshot/sections.js';
import { startLoopbackServer } from './loopback-server.js';

export interface Refusal {
  problem: Partial<Problem> & { status: number };
  retryAfter?: number;
}

/** Takes snapshots as a hub would, to show what is on the wire and to refuse them at a chosen moment. */
export async function startRecordingHub() {
  const received: { at: number; bytes: number; text: string; snapshot: ParsedSnapshot }[] = [];
  const refusals: Refusal[] = [];
  const { url, close } = await startLoopbackServer((request, response) => {
    void buffer(request).then((body) => {
      const text = gunzipSync(body).toString();
      const snapshot = snapshotSchema.parse(JSON.parse(text));
      received.push({ at: performance.now(), bytes: body.length, text, snapshot });
      const refusal = refusals.shift();
      if (!refusal) return response.writeHead(202).end('{"accepted":true}');
      if (refusal.retryAfter) response.setHeader('retry-after', refusal.retryAfter);
      return response
        .writeHead(refusal.problem.status, { 'content-type': 'application/problem+json' })
        .end(JSON.stringify({ detail: 'refused', ...refusal.problem }));
    });
  });
  return {
    options: { hub: url, token: 'agent-token' },
    received,
    /** Each answers one snapshot. */
    refusals,
    latest: () => received.at(-1)?.snapshot,
    itemsSent: (name: SectionName) =>
      received.flatMap(({ snapshot }): object[] => snapshot[name]?.items ?? snapshot[name]?.changed ?? []),
    close,
  };
}
