import type { ServerResponse } from 'node:http';
import { type ClusterFilter, passesFilter } from '#domain/selection/cluster-filter.js';
import type { Fleet } from '../fleet/fleet.js';

const KEEP_ALIVE_MS = 10_000;
const MAX_BLOCKED_MS = 10_000;

/**
 * One client's stream. Nothing is queued for it: it holds a position, and reads the latest states from the Fleet
 * whenever its socket has room.
 */
export class Watcher {
  /** The clusters that the client may hold, which it must be told to drop if they stop matching. */
  private readonly held = new Set<string>();
  private position: number;
  private wroteAt = Date.now();

  constructor(
    private readonly fleet: Fleet,
    private readonly filter: ClusterFilter,
    private readonly response: ServerResponse,
    since: number | undefined,
  ) {
    this.position = since ?? 0;
    if (since !== undefined) {
      // Age moves clusters in and out without a revision, so under maxAge the client's set is unknown.
      // Assuming the worst makes `recheckAges` tell it about every cluster.
      const assumeHeld = filter.maxAge === undefined;
      for (const { name } of fleet.list()) if (this.matches(name) === assumeHeld) this.held.add(name);
      for (const { name } of fleet.changedSince(since)) this.held.add(name);
    }
    response.on('drain', () => this.flush());
    this.write(': watching\n\n');
    this.flush();
  }

  flush(): void {
    for (const { name, revision } of this.fleet.changedSince(this.position)) {
      if (!this.hasRoom) return;
      this.position = revision;
      if (this.matches(name) || this.held.has(name)) this.tell(name);
    }
  }

  /** Called every second. */
  tick(now: number): void {
    if (!this.hasRoom) {
      if (now - this.wroteAt > MAX_BLOCKED_MS) this.response.destroy();
      return;
    }
    if (this.filter.maxAge !== undefined) this.recheckAges();
    if (now - this.wroteAt >= KEEP_ALIVE_MS) this.write(':\n\n');
  }

  close(): void {
    if (this.hasRoom) this.response.end();
    else this.response.destroy();
  }

  private get hasRoom(): boolean {
    return !this.response.writableNeedDrain && !this.response.writableEnded;
  }

  private recheckAges(): void {
    for (const { name } of this.fleet.list()) {
      if (this.hasRoom && this.matches(name) !== this.held.has(name)) this.tell(name);
    }
  }

  private matches(name: string): boolean {
    const now = Date.now();
    const member = this.fleet.members.get(name);
    return member !== undefined && passesFilter(this.filter, member.candidate(now), now);
  }

  private tell(name: string): void {
    const about = `"revision":"${this.position}","name":${JSON.stringify(name)}`;
    let data = `{"type":"REMOVED",${about}}`;
    if (this.matches(name)) {
      data = `{"type":"UPDATED",${about},"cluster":${this.fleet.get(name).json(Date.now()).json}}`;
      this.held.add(name);
    } else {
      this.held.delete(name);
    }
    this.write(`id: ${this.position}\ndata: ${data}\n\n`);
  }

  private write(text: string): void {
    this.wroteAt = Date.now();
    this.response.write(text);
  }
}
