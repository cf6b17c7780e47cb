import { describe, expect, it } from 'vitest';
import { describeHub } from '../support/black-box.js';
import { startEmbeddedHub } from '../support/hub.js';
import { commands } from './commands.js';
import { example } from './example.js';
import { gangs } from './gangs.js';
import { placements } from './placements.js';
import { reservations } from './reservations.js';
import { selectors } from './selectors.js';
import { clusterWith, fitIn, template } from './scene.js';

describeHub(
  'scheduling on the embedded hub',
  () => startEmbeddedHub(['--stale-after', '1h']),
  (box) => {
    describe('a placement', () => placements(box));
    describe('a reservation', () => reservations(box));
    describe('a gang', () => gangs(box));
    describe('a reservation with a selector', () => selectors(box));
    describe('the command line', () => commands(box));
    describe("the manual's example scheduler", () => example(box));

    it('keeps reservations and their keys through kill -9', async () => {
      const cluster = await clusterWith(box, [4]);
      const reserve = () =>
        box.admin.reserve({ cluster, workload: template(), replicas: 3 }, { idempotencyKey: 'kept' });
      const reservation = await reserve();
      await box.hub.service.stop('SIGKILL');
      await box.hub.service.start();
      expect(await fitIn(box.admin, cluster)).toBe(1);
      expect(await reserve()).toEqual(reservation);
    });
  },
);
