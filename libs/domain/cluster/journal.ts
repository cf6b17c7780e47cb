const MAX_KEPT = 2000;

/** The latest things that have changed, so that a reader can look at those and not at everything. */
export class Journal<Item> {
  private kept?: Item[];
  private added = 0;

  /** A position to read from later. Nothing is kept until this is first asked for. */
  get end(): number {
    this.kept ??= [];
    return this.added;
  }

  get isKept(): boolean {
    return this.kept !== undefined;
  }

  add(item: Item): void {
    if (!this.kept) return;
    if (this.kept.length === MAX_KEPT) this.kept.splice(0, MAX_KEPT / 2);
    this.kept.push(item);
    this.added++;
  }

  /** Undefined if the position is too far back. */
  since(position: number): Item[] | undefined {
    const { kept = [], added } = this;
    return added - position > kept.length ? undefined : kept.slice(kept.length - (added - position));
  }
}
