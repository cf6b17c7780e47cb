import { compareText } from '../ordering.js';
import type { Rejected } from './policy.js';

const MAX_MEBIBYTES = 4;
const SHORT_REASON = 200;

/** The rejected clusters. A policy can give each of 10,000 clusters 100 long reasons, so their size is capped. */
export class Rejections {
  private readonly all: Rejected[] = [];
  private charactersLeft = MAX_MEBIBYTES * 1024 * 1024;
  private shortened = 0;

  add(name: string, reasons: string[]): void {
    if (this.charactersLeft <= 0 && (reasons.length > 1 || (reasons[0]?.length ?? 0) > SHORT_REASON)) {
      reasons = [reasons[0]!.slice(0, SHORT_REASON)];
      this.shortened++;
    }
    for (const reason of reasons) this.charactersLeft -= reason.length;
    this.all.push({ name, reasons });
  }

  byName(): Rejected[] {
    return this.all.sort((a, b) => compareText(a.name, b.name));
  }

  warnings(): string[] {
    if (this.shortened === 0) return [];
    return [
      `The reasons reached ${MAX_MEBIBYTES} MiB, so ${this.shortened} rejected clusters have only their first.`,
    ];
  }
}
