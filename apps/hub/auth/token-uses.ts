import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { Store } from '#store/store.js';
import { ifPrompt } from '../patience.js';
import { PeriodicTasks } from '../periodic-tasks.js';

const WRITE_EVERY_MS = 2000;
/** A process records one use of a token in this time, so that a request never waits for a write. */
const PRECISION_MS = 60_000;

/** When each token was last used. */
@Injectable()
export class TokenUses implements OnModuleInit, BeforeApplicationShutdown {
  private readonly noted = new Set<string>();
  private readonly unwritten = new Map<string, Date>();

  constructor(
    private readonly store: Store,
    private readonly tasks: PeriodicTasks,
  ) {}

  onModuleInit(): void {
    this.tasks.every(WRITE_EVERY_MS, 'recording the use of tokens', () => this.write());
    this.tasks.every(PRECISION_MS, 'forgetting the use of tokens', () => this.noted.clear());
  }

  async beforeApplicationShutdown(): Promise<void> {
    await ifPrompt(this.write());
  }

  note(id: string): void {
    if (this.noted.has(id)) return;
    this.noted.add(id);
    this.unwritten.set(id, new Date());
  }

  /** By id. Undefined while the database is away. */
  async all(): Promise<Map<string, Date> | undefined> {
    const recent = [...this.unwritten];
    const stored = await ifPrompt(this.store.tokens.lastUses());
    return stored && new Map([...stored, ...recent]);
  }

  private async write(): Promise<void> {
    const batch = new Map(this.unwritten);
    if (batch.size > 0) await this.store.tokens.recordUses(batch);
    for (const [id, time] of batch) if (this.unwritten.get(id) === time) this.unwritten.delete(id);
  }
}
