import { readableAmount } from '#domain/kubernetes/readable.js';

const size = (bytes: number): string => `${readableAmount('memory', BigInt(bytes))}B`;

/** Silent for quick reads. A terminal gets one line that is redrawn, a log a line now and then. */
export class ReadProgress {
  private read = 0;
  private shown = false;
  private readonly intervalMs: number;
  private due: number;

  constructor(
    private readonly total: number | undefined,
    private readonly stream: { isTTY?: boolean; write(text: string): unknown } = process.stderr,
  ) {
    this.intervalMs = stream.isTTY ? 500 : 10_000;
    this.due = Date.now() + this.intervalMs;
  }

  advance(bytes: number): void {
    this.read += bytes;
    if (Date.now() < this.due) return;
    this.due = Date.now() + this.intervalMs;
    this.shown = true;
    const share = this.total
      ? ` of ${size(this.total)} (${Math.floor((100 * this.read) / this.total)}%)`
      : '';
    const line = `Read ${size(this.read)}${share}`;
    this.stream.write(this.stream.isTTY ? `\r${line}\x1b[K` : `${line}\n`);
  }

  finish(): void {
    if (this.shown && this.stream.isTTY) this.stream.write('\r\x1b[K');
  }
}
