import type { Processor, Queue, QueueOptions, Worker, WorkerOptions } from 'bullmq';

/** Where BullMQ keeps its jobs. */
export interface Backend {
  queue<Data>(name: string, options: Omit<QueueOptions, 'connection'>): Queue<Data>;
  worker<Data>(
    name: string,
    processor: Processor<Data>,
    options: Omit<WorkerOptions, 'connection'>,
  ): Worker<Data>;
  /** Why no job can be added just now: the connection's error, or that of the last `probe`. */
  failure(): string | undefined;
  /** Tries a write. A server that is read-only or full stays connected and answers reads. */
  probe(): Promise<void>;
  close(): void;
}
