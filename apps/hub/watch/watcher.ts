import type { ServerResponse } from 'node:http';
import { type ClusterFilter, passesFilter } from '#domain/selection/cluster-filter.js';
import type { FleetCache } from '../fleet/fleet-cache.js';

const KEEP_ALIVE_MS = 10_000;
const MAX_BLOCKED_MS = 10_000;

/**
 * One client's stream. Nothing is queued for it: it holds a position, and reads the latest states from the FleetCache
 * whenever its socket has room.
 */
export class Watcher {
  /**
   * The clusters that the client may hold, which it must be told to drop if they stop matching. With each,
   * whether the client has it as overdue, if that is known.
   */
  private readonly held = new Map<string, boolean | undefined>();
  private position: number;
  private wroteAt = Date.now();

  constructor(
    private readonly fleet: FleetCache,
    private readonly filter: ClusterFilter,
    private readonly response: ServerResponse,
    since: number | undefined,
  ) {
    this.position = since ?? 0;
    if (since !== undefined) {
      // Age moves clusters in and out without a revision, so under maxAge the client's set is unknown.
      // Assuming the worst makes `recheckAges` tell it about every cluster.
      const assumeHeld = filter.maxAge === undefined;
      for (const member of fleet.list()) {
        const isInDoubt = member.wasOverdue || member.isOverdue(this.wroteAt);
        if (this.matches(member.name) === assumeHeld)
          this.held.set(member.name, isInDoubt ? undefined : false);
      }
      for (const { name } of fleet.changedSince(since)) this.held.set(name, undefined);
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
    this.recheckAges(now);
    if (now - this.wroteAt >= KEEP_ALIVE_MS) this.write(':\n\n');
  }

  close(): void {
    if (this.hasRoom) this.response.end();
    else this.response.destroy();
  }

  private get hasRoom(): boolean {
    return !this.response.writableNeedDrain && !this.response.writableEnded;
  }

  /** What changes with time alone has no revision: membership under maxAge, and figures that are overdue. */
  private recheckAges(now: number): void {
    for (const member of this.fleet.list()) {
      const { name } = member;
      const isHeld = this.held.has(name);
      const hasAged = isHeld && this.held.get(name) !== member.isOverdue(now);
      const hasMoved = this.filter.maxAge !== undefined && this.matches(name) !== isHeld;
      if ((hasAged || hasMoved) && this.hasRoom) this.tell(name);
    }
  }

  private matches(name: string): boolean {
    const now = Date.now();
    const member = this.fleet.clusters.get(name);
    return member !== undefined && passesFilter(this.filter, member.candidate(now), now);
  }

  private tell(name: string): void {
    const about = `"revision":"${this.position}","name":${JSON.stringify(name)}`;
    let data = `{"type":"REMOVED",${about}}`;
    if (this.matches(name)) {
      const [member, now] = [this.fleet.get(name), Date.now()];
      data = `{"type":"UPDATED",${about},"cluster":${member.json(now).json}}`;
      this.held.set(name, member.isOverdue(now));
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
