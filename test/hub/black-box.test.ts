import { describe } from 'vitest';
import { type BlackBox, describeHub } from '../support/black-box.js';
import { startEmbeddedHub, startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { access } from './suites/access.js';
import { badInput } from './suites/bad-input.js';
import { failures } from './suites/failures.js';
import { figures } from './suites/figures.js';
import { queries } from './suites/queries.js';
import { reading } from './suites/reading.js';
import { restarts } from './suites/restarts.js';
import { wire } from './suites/wire.js';

const FLAGS = ['--stale-after', '10m', '--ready-after', '1s', '--max-snapshot-size', '8Mi'];
const SUITES = { figures, failures, wire, reading, queries, access, badInput, restarts };

function everySuite(box: BlackBox) {
  for (const [title, define] of Object.entries(SUITES)) describe(title, () => define(box));
}

describeHub('embedded', () => startEmbeddedHub(FLAGS), everySuite);

describeHub(
  'on Postgres and Redis, with api and worker apart',
  !lacks('the black-box suite on servers', 'initdb', 'redis-server') && (() => startServerHub(FLAGS)),
  everySuite,
);
