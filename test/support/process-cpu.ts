import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

/** The CPU time in milliseconds of a process and all its children, live or ended. Linux only. */
export function cpuOf(pid: number | undefined): number {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
    const own = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * MS_PER_TICK, 0);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return children.reduce((sum, child) => sum + cpuOf(Number(child)), own);
  } catch (error) {
    // A child that has just ended is counted with its parent.
    if ((error as NodeJS.ErrnoException).path?.endsWith('/stat')) return 0;
    throw error;
  }
}
