import { once } from 'node:events';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/**
 * Keeps other processes out of a folder by listening on a socket in it. Unlike a timed lock file, this holds
 * while the process is frozen and is free the moment it dies. Gives the function that unlocks.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  // A socket's path has at most about 100 bytes, so the folder is reached through a short link.
  const shortcut = await mkdtemp(join(tmpdir(), 'fleetgauge-'));
  const path = join(shortcut, 'd', 'lock');
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await symlink(resolve(folder), join(shortcut, 'd'));
    if (await isListening(path)) throw new Error(`the data folder ${folder} is in use by another hub`);
    await rm(path, { force: true });
    await once(server.listen(path), 'listening');
  } finally {
    await rm(shortcut, { recursive: true });
  }
  return async () => {
    await rm(join(folder, 'lock'), { force: true });
    server.close();
  };
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
