import { describeHub } from '../support/black-box.js';
import { startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { everySuite, FLAGS } from './suites/index.js';

describeHub(
  'on Postgres and Redis, with api and worker apart',
  !lacks('the black-box suite on servers', 'initdb', 'redis-server') && (() => startServerHub(FLAGS)),
  everySuite,
);
