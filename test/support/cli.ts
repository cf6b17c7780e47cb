import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { BINARY, cleanEnvironment } from './hub.js';

export interface RunOptions {
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  cwd?: string;
}

/** Runs a program to its end, whatever its exit code. */
export async function run(command: string, args: string[], { env, input, cwd }: RunOptions = {}) {
  const child = spawn(command, args, { env: cleanEnvironment(env), cwd, timeout: 150_000 });
  // The program may end without reading its input.
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code: child.exitCode, stdout, stderr };
}

/** Runs the built binary. A command line given as text is split at spaces. */
export function fleetgauge(args: string | string[], options?: RunOptions) {
  return run(process.execPath, [BINARY, ...(typeof args === 'string' ? args.split(' ') : args)], options);
}
