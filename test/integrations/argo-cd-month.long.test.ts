import { expect, it, onTestFinished } from 'vitest';
import { HubError } from '#client/errors.js';
import { Dice } from '../builders/dice.js';
import { pod } from '../builders/objects.js';
import { snapshot, template } from '../scheduling/scene.js';
import { newCaller } from '../support/callers.js';
import { startPostgres } from '../support/databases.js';
import { startHubProcess } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { until } from '../support/service.js';
import { shiftedClock } from '../support/shifted-clock.js';

const STEP_HOURS = 6;
/** Argo CD polls every 30 minutes. */
const POLLS_IN_A_STEP = STEP_HOURS * 2;
const CPUS = 8;

const affinity = {
  clusterAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      clusterSelectorTerms: [{ labelSelector: { matchLabels: { env: 'prod' } } }],
    },
  },
};
const SETS = {
  everywhere: { policy: { affinity } },
  two: { policy: { placementType: 'PickN' as const, numberOfClusters: 2, affinity }, workload: template() },
  divided: { policy: { affinity }, workload: template(), replicas: 12 },
};

it.skipIf(lacks('a month of polls', 'initdb'))(
  'drops an Application, in a month of polls, only when its cluster is removed or relabelled',
  { timeout: 600_000 },
  async () => {
    const [postgres, clock, dice] = [await startPostgres(), shiftedClock(), new Dice(7)];
    const flags = ['--stale-after', '2s', '--ready-after', '0s'];
    const hub = await startHubProcess(flags, { DATABASE_URL: postgres.url, ...clock.variables });
    onTestFinished(() => Promise.all([hub.service.stop(), postgres.close()]).then(clock.close));
    const argo = await newCaller(hub, { role: 'scheduler', team: 'shop' });

    /** Those that are registered with env=prod. */
    const wanted = new Map<string, { isSilent?: boolean; isFull?: boolean }>();
    const applications = new Map(Object.keys(SETS).map((name) => [name, new Map<string, number>()]));
    const seen = { answers: 0, keptStale: 0, keptFull: 0, dropped: 0, 409: 0, 503: 0, restarts: 0 };
    let joined = 0;
    async function join() {
      const name = `c${++joined}`;
      await hub.admin.putCluster(name, { labels: { env: 'prod' } });
      wanted.set(name, {});
    }
    async function report(name: string, isFull = false) {
      const running = [...applications]
        .slice(1)
        .reduce((sum, [, shares]) => sum + (shares.get(name) ?? 0), 0);
      const before = (await hub.admin.getCluster(name)).lastHeartbeatTime;
      await hub.admin.pushSnapshot(
        name,
        snapshot([CPUS], [pod('n0', { cpu: String(isFull ? CPUS : running) })]),
      );
      await until(
        'the snapshot',
        async () => (await hub.admin.getCluster(name)).lastHeartbeatTime !== before,
      );
    }
    async function poll(applicationSetName: string, parameters: object) {
      const answer = await argo
        .generate({ applicationSetName, input: { parameters } })
        .catch((error: unknown) => {
          if (!(error instanceof HubError) || ![409, 503].includes(error.status)) throw error;
          seen[error.status as 409 | 503]++;
        });
      if (!answer) return;
      const items = answer.output.parameters;
      const shares = new Map(items.map(({ cluster, replicas = 1 }) => [cluster, replicas]));
      const before = [...applications.get(applicationSetName)!];
      expect(
        before.filter(([cluster, had]) => wanted.has(cluster) && (shares.get(cluster) ?? 0) < had),
      ).toEqual([]);
      expect([...shares.keys()].filter((cluster) => !wanted.has(cluster))).toEqual([]);
      const total = [...shares.values()].reduce((sum, each) => sum + each, 0);
      expect(total).toBe({ two: 2, divided: 12 }[applicationSetName] ?? Math.max(1, total));
      seen.answers++;
      seen.dropped += before.filter(([cluster]) => !shares.has(cluster)).length;
      seen.keptStale += items.filter(({ stale }) => stale).length;
      seen.keptFull += items.filter(({ cluster }) => wanted.get(cluster)!.isFull).length;
      applications.set(applicationSetName, shares);
    }
    const pollAll = () =>
      Promise.all(Object.entries(SETS).map(([name, parameters]) => poll(name, parameters)));

    for (let count = 0; count < 4; count++) await join();
    for (let step = 0; step < (30 * 24) / STEP_HOURS; step++) {
      await clock.shift(step * STEP_HOURS * 3_600_000);
      const [name, state] = dice.pick(...wanted);
      const event = dice.pick(
        'fill',
        'fill',
        'fill',
        'silence',
        'silence',
        'silence',
        'remove',
        'relabel',
        'join',
        'restart',
        'outage',
      );
      if (event === 'fill') state.isFull = !state.isFull;
      if (event === 'silence') state.isSilent = !state.isSilent;
      if (event === 'remove') await hub.admin.deleteCluster(name);
      if (event === 'relabel') await hub.admin.putCluster(name, { labels: { env: 'dev' } });
      if (event === 'remove' || event === 'relabel') wanted.delete(name);
      if (event === 'join' || wanted.size < 3) await join();
      if (event === 'restart') {
        await hub.service.stop('SIGKILL');
        await hub.service.start();
        seen.restarts++;
        // Before any agent has come back.
        await pollAll();
      }
      if (event === 'outage') {
        await postgres.crash();
        await pollAll();
        await postgres.service.start();
        await until('the database', () => hub.admin.listAudit());
      }
      await Promise.all(
        [...wanted].map(async ([cluster, { isSilent, isFull }]) => isSilent || report(cluster, isFull)),
      );
      for (let count = 0; count < POLLS_IN_A_STEP; count++) await pollAll();
    }
    console.log(seen);
    expect(Object.entries(seen).filter(([, count]) => count === 0)).toEqual([]);
  },
);
