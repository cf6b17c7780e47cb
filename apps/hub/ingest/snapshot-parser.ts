import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Piscina } from 'piscina';
import { type RawBody, tooLarge } from '../http/json-body.js';
import { HttpProblem } from '../http/problem.js';
import { KeyedMutex } from '../keyed-mutex.js';
import { HubSettings } from '../settings.js';
import { waitForTurn } from '../time-slice.js';
import type { PreparedSnapshot } from './arrival.js';
import parseSnapshot, { type ParseResult, type ParseTask } from './parse-snapshot.js';

const MEBIBYTE = 1024 * 1024;
const MAX_BYTES_AT_ONCE = 8 * 1024;
const MAX_INLINE_BYTES = 32 * 1024;
const MAX_MEDIUM_BYTES = 8 * MEBIBYTE;
/** A thread ends when it has been idle for this long, which gives its memory back. */
const IDLE_MS = 10_000;
const HEAP_PER_BYTE = 8;
const MIN_HEAP_MEBIBYTES = 512;

type Thread = Piscina<ParseTask, ParseResult>;

/**
 * Parses a small snapshot on the request thread, a medium one in a thread, and a large one in another thread, so that none
 * waits behind a much larger one. Its size is known only after gunzip, so a body moves on when it turns out too large.
 */
@Injectable()
export class SnapshotParser implements OnApplicationShutdown {
  private readonly medium = threadFor(MAX_MEDIUM_BYTES);
  private readonly large: Thread;
  private readonly eachCaller = new KeyedMutex();
  private readonly maxBytes: number;

  constructor(settings: HubSettings) {
    this.maxBytes = settings.maxSnapshotBytes;
    this.large = threadFor(this.maxBytes);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.medium.destroy(), this.large.destroy()]);
  }

  /** `onAbandoned` takes a function to call when nobody waits for the result any more. */
  async parse(
    body: RawBody,
    caller: string,
    onAbandoned: (abort: () => void) => void,
  ): Promise<PreparedSnapshot> {
    const upTo = (bytes: number): ParseResult =>
      parseSnapshot({ body, maxBytes: Math.min(this.maxBytes, bytes) });
    let result = upTo(MAX_BYTES_AT_ONCE);
    if (isUnparsed(result) && body.size <= MAX_INLINE_BYTES)
      result = await waitForTurn().then(() => upTo(MAX_INLINE_BYTES));
    if (isUnparsed(result)) {
      const abandoned = new AbortController();
      onAbandoned(() => {
        body.parts = [];
        abandoned.abort();
      });
      // One body of each caller at a time, so that callers take turns in the threads.
      result = await this.eachCaller.run(caller, () => this.parseInThread(body, abandoned.signal));
    }
    const { snapshot, problem } = result;
    if (problem) throw new HttpProblem(problem.status, problem.message, problem.extras);
    if (!snapshot) throw tooLarge(this.maxBytes);
    return snapshot;
  }

  private async parseInThread(body: RawBody, signal: AbortSignal): Promise<ParseResult> {
    const { maxBytes } = this;
    try {
      if (body.size <= MAX_MEDIUM_BYTES) {
        const task = { body, maxBytes: Math.min(maxBytes, MAX_MEDIUM_BYTES) };
        const result = await this.medium.run(task, { signal });
        if (!isUnparsed(result) || maxBytes <= MAX_MEDIUM_BYTES) return result;
      }
      // Moved rather than copied, except for the parts that share their memory with other buffers.
      const transferList = body.parts
        .filter(({ buffer, byteLength }) => buffer.byteLength === byteLength)
        .map(({ buffer }) => buffer as ArrayBuffer);
      return await this.large.run({ body, maxBytes }, { signal, transferList });
    } catch (error) {
      if (signal.aborted) throw new HttpProblem(400, 'the request was aborted');
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new HttpProblem(
        413,
        'the snapshot takes more memory to parse than --max-snapshot-size allows for',
      );
    }
  }
}

function isUnparsed({ snapshot, problem }: ParseResult): boolean {
  return !snapshot && !problem;
}

function threadFor(maxBytes: number): Thread {
  const heap = Math.max(MIN_HEAP_MEBIBYTES, (HEAP_PER_BYTE * maxBytes) / MEBIBYTE);
  return new Piscina({
    filename: new URL('./parse-snapshot.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_MS,
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: heap },
  });
}
