import { StoreUnavailable } from '#store/errors.js';

/** Runs work one at a time for each key, in order of arrival. */
export class KeyedMutex {
  private readonly lastInLine = new Map<string, Promise<unknown>>();

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.lastInLine.get(key) ?? Promise.resolve()).then(work, (error: unknown) => {
      // Otherwise each one in line would wait out the same timeout in turn.
      if (error instanceof StoreUnavailable) throw error;
      return work();
    });
    const leave = (): unknown => this.lastInLine.get(key) === turn && this.lastInLine.delete(key);
    this.lastInLine.set(key, turn);
    turn.then(leave, leave);
    return turn;
  }
}
