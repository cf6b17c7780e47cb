import { describe, expect, it } from 'vitest';
import { lacks } from '../support/programs.js';
import { runFaults } from './fault-run.js';

describe.skipIf(lacks('the fault run', 'initdb', 'redis-server'))('the fault run', () => {
  it('keeps every promise through each fault once', { timeout: 900_000 }, async () => {
    const { violations, counts } = await runFaults({ seed: 1, agents: 15, rounds: 1 });
    expect(violations).toEqual({});
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(20);
  });

  it.each(['sequence-guard', 'sweep'] as const)('fails without the %s', async (without) => {
    const { violations } = await runFaults({ seed: 1, agents: 15, rounds: 0, without, recoveryMs: 5000 });
    expect(violations).toHaveProperty(['no acknowledged snapshot lost']);
  });
});
