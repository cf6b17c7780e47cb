import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { gzipSync } from 'node:zlib';
import { request } from 'undici';
import { ADMIN_TOKEN, type startServerHub } from '../support/hub.js';
import { memoryOf } from '../support/process-memory.js';
import { mib, ms, type Row, timed } from './measuring.js';

const ANSWER_TIMEOUT_MS = 60_000;

export const gzipped = (body: object | string) =>
  gzipSync(typeof body === 'string' ? body : JSON.stringify(body), { level: 1 });

/** Sends requests to a hub, and measures how long each trial keeps others waiting. */
export class Trials {
  readonly rows: Row[] = [];
  private readonly prober: Worker;
  private readonly tried: string[] = [];
  private isMeasuring = false;

  constructor(readonly hub: Awaited<ReturnType<typeof startServerHub>>) {
    this.prober = new Worker(new URL('livez-prober.js', import.meta.url), {
      workerData: { hub: hub.url, pid: hub.service.pid },
    });
  }

  /** Takes `METHOD /path`, and gives the answer with its body unread. A Buffer is sent as gzip. */
  open(route: string, body?: object, token = ADMIN_TOKEN) {
    if (this.isMeasuring) this.tried.push(route.replace(/\?.*/, ''));
    const [method, path] = route.split(' ') as ['GET', string];
    const isGzip = Buffer.isBuffer(body);
    return request(this.hub.url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(isGzip && { 'content-encoding': 'gzip' }) },
      body: isGzip ? body : JSON.stringify(body),
      headersTimeout: ANSWER_TIMEOUT_MS,
    });
  }

  /** Gives the answer's start. Throws unless it is a success or has the given status, so no trial is cheap by mistake. */
  async send(route: string, body?: object, status?: number) {
    const answer = await this.open(route, body);
    let start = '';
    for await (const chunk of answer.body) start ||= (chunk as Buffer).toString();
    if (status ? answer.statusCode !== status : answer.statusCode >= 300) {
      throw new Error(`${route.slice(0, 100)} got ${answer.statusCode}: ${start.slice(0, 500)}`);
    }
    return start;
  }

  async measure(work: string, run: () => Promise<unknown>) {
    const { pid } = this.hub.service;
    await this.longestWait();
    // Resets the process's peak memory to what it has now.
    writeFileSync(`/proc/${pid}/clear_refs`, '5');
    this.isMeasuring = true;
    const took = await timed(run);
    this.isMeasuring = false;
    const { waited, ran } = await this.longestWait();
    const figure = `/livez waited ${ms(waited)} (${ms(ran)} of the hub's CPU); peak ${mib(memoryOf(pid).peak)}; took ${ms(took)}`;
    this.rows.push({ work, figure, target: 'a wait of at most 100 ms' });
    console.error(`${work}: ${figure}`);
  }

  /** The routes of the OpenAPI document that no trial has used. */
  async untriedRoutes() {
    const { paths } = (await (await this.open('GET /openapi.json')).body.json()) as {
      paths: Record<string, object>;
    };
    return Object.entries(paths)
      .flatMap(([path, methods]) => Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`))
      .filter((route) => {
        const pattern = new RegExp(`^${route.replace(/\{\w+\}/g, '[^/]+')}$`);
        return !this.tried.some((each) => pattern.test(each));
      });
  }

  async close() {
    await this.prober.terminate();
  }

  private async longestWait() {
    this.prober.postMessage('report');
    return ((await once(this.prober, 'message')) as [{ waited: number; ran: number }])[0];
  }
}
