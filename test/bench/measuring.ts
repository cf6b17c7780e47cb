export interface Row {
  work: string;
  figure: string;
  baseline?: string;
  target?: string;
}

export function percentile(samples: number[], share: number) {
  return (
    samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] ?? NaN
  );
}

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const ms = (time: number) => `${time.toFixed(time < 10 ? 2 : 0)} ms`;
export const mib = (size: number) => `${size.toFixed(0)} MiB`;
export const count = (amount: number) => Math.round(amount).toLocaleString('en-US');
