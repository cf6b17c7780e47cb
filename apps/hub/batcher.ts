import { setTimeout as sleep } from 'node:timers/promises';

interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/**
 * Hands items to `run` together, one batch at a time. A lone item goes at once. Under load, batches start `gapMs`
 * apart, since a statement for twenty rows costs little more than a statement for one.
 */
export class Batcher<Item, Result> {
  private readonly waiting: Waiting<Item, Result>[] = [];
  private isRunning = false;

  constructor(
    private readonly run: (items: Item[]) => Promise<Result[]>,
    private readonly limits: { gapMs: number; maxItems: number },
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (!this.isRunning) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    const { gapMs, maxItems } = this.limits;
    this.isRunning = true;
    while (this.waiting.length > 0) {
      const startedAt = performance.now();
      const batch = this.waiting.splice(0, maxItems);
      let hasCompany = batch.length > 1;
      try {
        const results = await this.run(batch.map(({ item }) => item));
        hasCompany ||= this.waiting.length > 0;
        batch.forEach(({ resolve }, index) => resolve(results[index]!));
      } catch (error) {
        // Otherwise each batch in line would wait out the same timeout in turn.
        for (const { reject } of [...batch, ...this.waiting.splice(0)]) reject(error);
      }
      if (hasCompany && this.waiting.length < maxItems)
        await sleep(Math.max(0, startedAt + gapMs - performance.now()));
    }
    this.isRunning = false;
  }
}
