import { Counter, Gauge, Registry } from 'prom-client';
import type { Feed } from './feed.js';

const PREFIX = 'fleetgauge_agent_';

/** One agent's metrics, in a registry of its own. docs/agent.md lists them. */
export class AgentMetrics {
  readonly registry = new Registry();
  readonly lists = this.counter(`${PREFIX}lists_total`, 'Lists begun.', 'section');
  readonly watchEvents = this.counter(
    `${PREFIX}watch_events_total`,
    'Watch events and bookmarks.',
    'section',
  );
  readonly watchFailures = this.counter(`${PREFIX}watch_failures_total`, 'Watches that broke.', 'section');
  readonly pushes = this.counter(`${PREFIX}pushes_total`, 'Snapshots sent to the hub.', 'result');
  readonly pushedBytes = this.counter(`${PREFIX}pushed_bytes_total`, 'Gzipped bytes of the snapshots sent.');
  readonly pushSeconds = this.counter(`${PREFIX}push_seconds_total`, 'Time spent waiting for the hub.');
  readonly lastPush = this.gauge(
    `${PREFIX}last_push_timestamp_seconds`,
    'When the hub last accepted a snapshot; 0 if never.',
  );
  private readonly sectionUp = this.gauge(
    `${PREFIX}section_up`,
    '1 while the section is current.',
    'section',
  );
  private readonly objects = this.gauge(`${PREFIX}objects`, 'Objects in a current section.', 'section');
  // prom-client's default metrics sample the event loop a hundred times a second, which an idle agent would notice.
  private readonly memory = this.gauge('process_resident_memory_bytes', 'Resident memory.');
  private readonly cpu = this.counter('process_cpu_seconds_total', 'User and system CPU time.');

  constructor() {
    for (const result of ['accepted', 'resent', 'failed']) this.pushes.inc({ result }, 0);
  }

  render(feeds: Feed[]): Promise<string> {
    this.objects.reset();
    for (const { name: section, store, failure } of feeds) {
      this.sectionUp.set({ section }, failure ? 0 : 1);
      if (store) this.objects.set({ section }, store.size);
    }
    const { user, system } = process.cpuUsage();
    this.cpu.reset();
    this.cpu.inc((user + system) / 1e6);
    this.memory.set(process.memoryUsage.rss());
    return this.registry.metrics();
  }

  private counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  private gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }
}
