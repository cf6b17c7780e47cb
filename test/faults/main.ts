// The long fault run: npm run faults -- [--seed N] [--rounds N] [--agents N] [--without sweep|sequence-guard]
import { parseArgs } from 'node:util';
import { z } from 'zod';
import installPrograms from '../support/install-programs.js';
import { runFaults } from './fault-run.js';
import { type Safeguard, SAFEGUARDS } from './rig.js';

const schema = z.object({
  seed: z.coerce.number().int().min(0).default(1),
  rounds: z.coerce.number().int().min(0).max(100).default(5),
  agents: z.coerce.number().int().min(1).max(1000).default(60),
  without: z.enum(Object.keys(SAFEGUARDS) as Safeguard[]).optional(),
});
const options = Object.fromEntries(
  Object.keys(schema.shape).map((name) => [name, { type: 'string' } as const]),
);

installPrograms();
const result = await runFaults({ ...schema.parse(parseArgs({ options }).values), report: console.log });
console.log(result);
process.exit(Object.keys(result.violations).length > 0 ? 1 : 0);
