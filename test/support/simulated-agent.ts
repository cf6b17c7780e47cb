import { gzipSync } from 'node:zlib';
import { request } from 'undici';
import type { Problem } from '#contracts/problem.js';
import type { Snapshot } from '#contracts/snapshot.js';
import { ADMIN_TOKEN } from './hub.js';
import type { SimulatedCluster } from './simulated-cluster.js';

/** A light request, since load generators share the machine with the hub. Status 0 stands for no answer. */
export async function call(url: string, body?: object | Buffer, timeoutMs = 60_000, headers = {}) {
  try {
    const response = await request(url, {
      method: body ? 'POST' : 'GET',
      headers: {
        authorization: `Bearer ${ADMIN_TOKEN}`,
        ...(Buffer.isBuffer(body) && { 'content-encoding': 'gzip' }),
        ...headers,
      },
      body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
    });
    return { status: response.statusCode, text: await response.body.text() };
  } catch (error) {
    return { status: 0, text: String(error) };
  }
}

export class SimulatedAgent {
  /** The last body that was sent. */
  body = Buffer.alloc(0);
  private sequence = 0;

  constructor(
    readonly name: string,
    readonly cluster: SimulatedCluster,
  ) {}

  /** Sends the present state, with `instead` laid over it, again if sections are asked for whole. Gives the status. */
  async push(hub: string, instead?: Snapshot, timeoutMs?: number, headers?: object): Promise<number> {
    const agent = { id: 'simulated', sequence: ++this.sequence };
    this.body = gzipSync(JSON.stringify({ agent, ...this.cluster.snapshot(), ...instead }), { level: 1 });
    const { status, text } = await call(
      `${hub}/v1/clusters/${this.name}/snapshots`,
      this.body,
      timeoutMs,
      headers,
    );
    if (status === 202 && !instead) this.cluster.acknowledge();
    const { resend } = status === 409 ? (JSON.parse(text) as Problem) : {};
    if (!resend) return status;
    this.cluster.startOver(resend);
    return this.push(hub, instead, timeoutMs, headers);
  }
}
