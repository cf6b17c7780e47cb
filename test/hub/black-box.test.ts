import { describeHub } from '../support/black-box.js';
import { startEmbeddedHub } from '../support/hub.js';
import { everySuite, FLAGS } from './suites/index.js';

describeHub('embedded', () => startEmbeddedHub(FLAGS), everySuite);
