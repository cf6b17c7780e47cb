import { Server, type ServerUnaryCall, status } from '@grpc/grpc-js';
import pLimit from 'p-limit';
import { Counter, Histogram, type Registry } from 'prom-client';
import { InvalidInput } from '#domain/invalid-input.js';
import { HttpProblem } from '../http/problem.js';
import { SharedLimit } from '../http/shared-limit.js';
import type { Log } from '../log.js';
import { SECONDS } from '../metrics/hub-metrics.js';
import { TimeSlice } from '../time-slice.js';
import { type Estimator, NO_OPINION } from './estimator.js';
import { encodeAnswer, type Method, METHODS, SERVICE } from './messages.js';

const MEBIBYTE = 1024 * 1024;
/** Counted for each call, so that the limit on bytes also bounds how many can wait. */
const BYTES_PER_CALL = 4096;
/** Karmada has a connection for each cluster, and makes a call or two on it at a time. */
const MAX_CALLS_ON_A_CONNECTION = 16;

const RESULTS = ['fresh', 'stale', 'unregistered', 'no_figures', 'not_counted', 'late', 'failed', 'refused'];

/** Serves the Estimator over gRPC, within limits on size and work, and records how each call ended. */
export class EstimatorCalls {
  readonly server = new Server({
    'grpc.max_receive_message_length': MEBIBYTE,
    'grpc.max_concurrent_streams': MAX_CALLS_ON_A_CONNECTION,
    'grpc.enable_channelz': 0,
  });
  private readonly waiting = new SharedLimit({
    what: 'bytes of estimator calls under way',
    total: 64 * MEBIBYTE,
    share: 64 * MEBIBYTE,
    retryAfterSeconds: 1,
  });
  // A decision's calls all arrive at once. They share one slice, so that together they still let other requests in.
  private readonly inLine = pLimit(1);
  private readonly slice = new TimeSlice();
  private readonly calls: Counter;
  private readonly incomplete: Counter;
  private readonly seconds: Histogram;

  constructor(
    private readonly estimator: Estimator,
    registry: Registry,
    private readonly log: Log,
  ) {
    const common = { registers: [registry], labelNames: ['method'] };
    this.calls = new Counter({
      ...common,
      name: 'fleetgauge_estimator_calls_total',
      help: "Karmada's calls, by what the answer rested on.",
      labelNames: ['method', 'result'],
    });
    this.incomplete = new Counter({
      ...common,
      name: 'fleetgauge_estimator_incomplete_total',
      help: 'Answers to Karmada that left something out. The debug log says what.',
    });
    this.seconds = new Histogram({
      ...common,
      name: 'fleetgauge_estimator_call_duration_seconds',
      help: 'Time taken to answer Karmada.',
      buckets: SECONDS,
    });
    for (const method of METHODS) this.register(method);
  }

  private register(method: Method): void {
    for (const result of RESULTS) this.calls.inc({ method, result }, 0);
    this.incomplete.inc({ method }, 0);
    this.seconds.zero({ method });
    // The handler decodes, since the library would call a malformed message an internal error.
    this.server.register<Buffer, number>(
      `/${SERVICE}/${method}`,
      (call: ServerUnaryCall<Buffer, number>, done: (error: object | null, count?: number) => void) => {
        const stopTimer = this.seconds.startTimer({ method });
        void this.answer(method, call)
          .then((count) => done(null, count), done)
          .finally(stopTimer);
      },
      encodeAnswer,
      (bytes) => bytes,
      'unary',
    );
  }

  private async answer(method: Method, call: ServerUnaryCall<Buffer, number>): Promise<number> {
    const size = BYTES_PER_CALL + call.request.length;
    try {
      this.waiting.take('', size);
      return await this.inLine(() => this.estimate(method, call)).finally(() =>
        this.waiting.release('', size),
      );
    } catch (error) {
      const isMalformed = error instanceof InvalidInput;
      if (isMalformed || error instanceof HttpProblem) {
        this.calls.inc({ method, result: 'refused' });
        const code = isMalformed ? status.INVALID_ARGUMENT : status.RESOURCE_EXHAUSTED;
        throw Object.assign(error, { code });
      }
      // An error would cost Karmada the answers for all other clusters too.
      this.calls.inc({ method, result: 'failed' });
      this.log.logger.error({ method, err: error }, 'estimate failed');
      return NO_OPINION;
    }
  }

  private async estimate(method: Method, call: ServerUnaryCall<Buffer, number>): Promise<number> {
    await this.slice.pause();
    if (call.cancelled) {
      this.calls.inc({ method, result: 'late' });
      return NO_OPINION;
    }
    const object = call.metadata.get('object')[0]?.toString();
    const estimate = await this.slice.run(this.estimator.estimate(method, call.request, object));
    this.calls.inc({ method, result: estimate.result });
    if (estimate.notes?.length) this.incomplete.inc({ method });
    this.log.logger.debug({ method, object, ...estimate }, 'estimated');
    return estimate.count;
  }
}
