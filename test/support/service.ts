import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort, { portNumbers } from 'get-port';

const KEPT_OUTPUT = 200_000;
const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** A port below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
export function freePort() {
  const first = 11_000 + Math.floor(Math.random() * 20_000);
  return getPort({ host: '127.0.0.1', port: portNumbers(first, first + 500) });
}

export function scratchFolder(purpose: string) {
  const path = mkdtempSync(join(tmpdir(), `fleetgauge-${purpose}-`));
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }) };
}

/** Retries until `check` gives something truthy without throwing. For set-up; tests assert with expect.poll. */
export async function until<T>(what: string, check: () => T | Promise<T>, timeoutMs = 120_000) {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(50);
  }
  throw new Error(`gave up waiting for ${what}`, { cause });
}

/** A server process that a test starts, signals, stops and starts again. */
export class Service {
  /** The latest of its standard output and standard error. */
  output = '';
  /** How it last ended. */
  ending?: string;
  private child?: ChildProcess;
  private exit: Promise<number | null> = Promise.resolve(null);

  constructor(
    private readonly command: string,
    private readonly args: string[],
    private readonly isReady: (service: Service) => unknown,
    private readonly options: SpawnOptions = {},
  ) {}

  get pid() {
    return this.child?.pid;
  }

  get isRunning() {
    return this.child !== undefined && running.has(this.child);
  }

  async start() {
    this.output = '';
    const child = spawn(this.command, this.args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] });
    this.child = child;
    running.add(child);
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.output += text;
        if (this.output.length > 2 * KEPT_OUTPUT) this.output = this.output.slice(-KEPT_OUTPUT);
      });
    }
    this.exit = new Promise((resolve) => {
      child.on('exit', (code, signal) => {
        this.ending = signal ?? `exit code ${code}`;
        running.delete(child);
        resolve(code);
      });
    });
    await until(`${this.command} to be ready`, async () => !this.isRunning || (await this.isReady(this)));
    if (!this.isRunning) throw new Error(`${this.command} ended early:\n${this.output}`);
    return this;
  }

  signal(signal: NodeJS.Signals) {
    this.child?.kill(signal);
  }

  /** Gives the exit code, or null if the signal ended it. */
  stop(signal: NodeJS.Signals = 'SIGKILL') {
    this.signal(signal);
    this.signal('SIGCONT');
    return this.exit;
  }
}
