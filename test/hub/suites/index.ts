import { describe } from 'vitest';
import type { BlackBox } from '../../support/black-box.js';
import { access } from './access.js';
import { badInput } from './bad-input.js';
import { edits } from './edits.js';
import { failures } from './failures.js';
import { figures } from './figures.js';
import { parameters } from './parameters.js';
import { queries } from './queries.js';
import { reading } from './reading.js';
import { restarts } from './restarts.js';
import { wire } from './wire.js';

/** The hub's flags that the suites count on. */
export const FLAGS = ['--stale-after', '10m', '--ready-after', '1s', '--max-snapshot-size', '8Mi'];

const SUITES = { figures, failures, wire, reading, queries, edits, parameters, access, badInput, restarts };

export function everySuite(box: BlackBox) {
  for (const [title, define] of Object.entries(SUITES)) describe(title, () => define(box));
}
