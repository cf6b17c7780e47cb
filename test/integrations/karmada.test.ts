import { readFileSync } from 'node:fs';
import { credentials, status } from '@grpc/grpc-js';
import { loadAll } from 'js-yaml';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { node, pod, podOf, times } from '../builders/objects.js';
import { newCertificate, type PairFiles } from '../deploy/certificates.js';
import { snapshot, template } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { freePort, scratchFolder } from '../support/service.js';
import { component, estimatorAt, message, quantities } from './karmada.js';

const ZONE = 'topology.kubernetes.io/zone';
const general = (zone: string) => ({ labels: { 'example.com/pool': 'general', [ZONE]: zone } });
const gpuTaint = { taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' as const }] };
const NODES = [
  node('large', { cpu: '8' }, general('zone-a')),
  node('small', { cpu: '4', memory: '512Mi' }, general('zone-b')),
  ...[1, 2, 3, 4, 5].map((n) => node(`gpu-${n}`, { cpu: '16', 'nvidia.com/gpu': '8' }, gpuTaint)),
];

/** As Karmada 1.19's scheduler sent them. Each carries the earlier workloads as assumed. */
const RECORDED = JSON.parse(readFileSync(new URL('karmada-calls.json', import.meta.url), 'utf8')) as Record<
  'name' | 'method' | 'object' | 'base64',
  string
>[];

const port = await freePort();

describeHub(
  "Karmada's estimator service",
  () => startEmbeddedHub(['--stale-after', '1h', '--karmada-estimator-port', String(port)]),
  (box) => {
    const estimator = estimatorAt(port);
    afterAll(estimator.close);
    async function join(name: string, contents: object = { nodes: { items: NODES }, pods: { items: [] } }) {
      await box.admin.putCluster(name);
      await box.push(name, { ...(contents as ReturnType<typeof snapshot>), capabilities: [...CAPABILITIES] });
    }
    const counted = async (result: string) => {
      const series = new RegExp(
        `estimator_calls_total{method="MaxAvailableReplicas",result="${result}"} (\\d+)`,
      );
      return Number(series.exec((await box.send('GET', '/metrics')).text)![1]);
    };

    it("answers the real scheduler's calls", async () => {
      await join('a');
      const answers: Record<string, number> = {};
      for (const { name, method, object, base64 } of RECORDED)
        answers[name] = await estimator.call(method, Buffer.from(base64, 'base64'), object);
      expect(answers).toEqual({
        // 1.5 CPUs and 1Gi: 5 on the large node. The small one lacks the memory.
        plain: 5,
        // 1 CPU in zone-a, where 3 plain ones leave 3.5.
        pinned: 3,
        // 2 of 40 GPUs.
        gpu: 20,
        // The 220 pod slots of the untainted nodes, less 3 plain and 1 pinned.
        'no-requirements': 216,
        // It is assumed once itself. Of 10 places for a worker, 3 go to that and 1 to the gpu pod. Of 3 for a master, 1.
        training: 2,
        // 40 GPUs, less 2 and 12.
        'after-training': 13,
      });
    });

    it('takes no room for an assumed pod that fits on no node', async () => {
      await join('oversized');
      const asked: Parameters<typeof message> = [
        [1, 'oversized'],
        [2, message(...quantities(2, { cpu: '1' }))],
      ];
      const huge = message([2, message([1, 'w'], [2, message(...quantities(2, { cpu: '100' }))], [3, 1])]);
      const alone = await estimator.call('MaxAvailableReplicas', message(...asked));
      expect([alone > 0, await estimator.call('MaxAvailableReplicas', message(...asked, [3, huge]))]).toEqual(
        [true, alone],
      );
    });

    it('reads the old form of each field, the new one, and both at once without adding them', async () => {
      await join('forms');
      const requirement = message([1, 'kubernetes.io/hostname'], [2, 'In'], [3, 'gpu-1'], [3, 'gpu-2']);
      const affinity = message([1, message([1, requirement])]);
      const toleration = message([1, 'nvidia.com/gpu'], [2, 'Exists'], [5, 300]);
      const requests = { 'nvidia.com/gpu': '3' };
      const answers = [];
      for (const [old, bytes] of [
        [true, false],
        [false, true],
        [true, true],
      ]) {
        const claim = message(
          [1, old ? affinity : undefined],
          [3, old ? toleration : undefined],
          [4, bytes ? affinity : undefined],
          [5, bytes ? toleration : undefined],
        );
        const replica = (number: number) =>
          message(
            [1, claim],
            ...quantities(2, old ? requests : {}),
            ...quantities(number, bytes ? requests : {}),
          );
        answers.push([
          await estimator.call('MaxAvailableReplicas', message([1, 'forms'], [2, replica(5)])),
          await estimator.call(
            'MaxAvailableComponentSets',
            message([1, 'forms'], [2, message([1, 'w'], [2, replica(4)], [3, 2])]),
          ),
        ]);
      }
      expect(answers).toEqual(times(3, [4, 2]));
    });

    it("counts reservations, and the quota of the namespace that the call's metadata names", async () => {
      const quota = {
        metadata: { name: 'q', namespace: 'shop' },
        status: { hard: { 'requests.cpu': '3' }, used: { 'requests.cpu': '1' } },
      };
      await join('quota', { ...snapshot([10]), resourceQuotas: { items: [quota] } });
      await box.admin.reserve({ cluster: 'quota', workload: template(), replicas: 4 });
      const inNamespace = (name: string) =>
        estimator.replicas('quota', { cpu: '1' }, `kind=Deployment, name=${name}/web`);
      expect([await inNamespace('blog'), await inNamespace('shop')]).toEqual([6, 2]);
      const sets = message(
        [1, 'quota'],
        [2, component('a', 1, { cpu: '1' })],
        [2, component('b', 2, { cpu: '500m' })],
        [3, 'shop'],
      );
      expect(await estimator.call('MaxAvailableComponentSets', sets)).toBe(1);
    });

    it('answers from kept figures when they are stale, and -1 only where there are none', async () => {
      await join('stale', snapshot([4]));
      await box.admin.putCluster('stale', { staleAfter: '200ms' });
      await box.waitFor('stale', ({ conditions }) => conditions[0]!.status === 'Unknown');
      await box.admin.putCluster('silent');
      const answers = await Promise.all(
        ['stale', 'silent', 'absent'].map((name) => estimator.replicas(name, { cpu: '1' })),
      );
      expect(answers).toEqual([4, -1, -1]);
      expect(await Promise.all(['stale', 'no_figures', 'unregistered'].map(counted))).toEqual([1, 1, 1]);
    });

    it("counts the newest ReplicaSet's pods that have been unschedulable for long enough", async () => {
      const waiting = (hash: string, minutes: number) => {
        const { metadata, spec } = podOf(`ReplicaSet/web-${hash}`, undefined, { cpu: '9' });
        const lastTransitionTime = new Date(Date.now() - minutes * 60_000).toISOString();
        const conditions = [
          { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', lastTransitionTime },
        ];
        return {
          metadata: { ...metadata, labels: { 'pod-template-hash': hash } },
          spec,
          status: { phase: 'Pending', conditions },
        };
      };
      await join(
        'waits',
        snapshot([4], [
          ...times(5, waiting('old', 60)),
          ...times(2, waiting('new', 10)),
          waiting('new', 1),
          pod('n0'),
        ] as never),
      );
      const ask = (name: string, minutes: number) =>
        estimator.call(
          'GetUnschedulableReplicas',
          message(
            [1, 'waits'],
            [2, message([1, 'apps/v1'], [2, 'Deployment'], [3, 'default'], [4, name])],
            [3, minutes * 60e9],
          ),
        );
      expect([await ask('web', 5), await ask('web', 0), await ask('web', 20), await ask('other', 0)]).toEqual(
        [2, 3, 0, 0],
      );
    });

    it('refuses a malformed or oversized message, and goes on serving', async () => {
      await join('intact', snapshot([4]));
      const codeOf = (request: Buffer) =>
        estimator.call('MaxAvailableReplicas', request).catch(({ code }: { code: number }) => status[code]);
      const bad = [
        Buffer.from([0x0a, 0x7f, 1]),
        Buffer.alloc(0),
        message([1, 'intact'], [2, message(...quantities(5, { cpu: 'lots' }))]),
      ];
      expect(await Promise.all(bad.map(codeOf))).toEqual(times(3, 'INVALID_ARGUMENT'));
      expect(await codeOf(message([1, 'x'.repeat(2 ** 21)]))).toBe('RESOURCE_EXHAUSTED');
      expect(await estimator.replicas('intact', { cpu: '1' })).toBe(4);
    });

    it('prints a Service for each cluster', async () => {
      await box.admin.putCluster('east');
      const env = { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN };
      const { stdout } = await fleetgauge('karmada-services --host hub.test --port 9000', { env });
      expect(loadAll(stdout)).toContainEqual({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: expect.objectContaining({
          name: 'karmada-scheduler-estimator-east',
          namespace: 'karmada-system',
        }),
        spec: { type: 'ExternalName', externalName: 'hub.test', ports: [{ port: 10_352, targetPort: 9000 }] },
      });
    });
  },
);

it('refuses to serve Karmada off loopback without client certificates', async () => {
  const { code, stderr } = await fleetgauge('hub --host 0.0.0.0 --karmada-estimator-port 1');
  expect([code, stderr]).toEqual([1, expect.stringContaining('--karmada-estimator-client-ca-file')]);
});

it.skipIf(lacks('mutual TLS', 'openssl'))('serves only a client with a certificate from the CA', async () => {
  const folder = scratchFolder('estimator');
  onTestFinished(folder.remove);
  const [ca, otherCa] = [newCertificate(folder.path, 'ca'), newCertificate(folder.path, 'other-ca')];
  const server = newCertificate(folder.path, 'hub', ca, 'DNS:hub.test');
  const securePort = await freePort();
  const flags = {
    port: String(securePort),
    'cert-file': server.cert,
    'key-file': server.key,
    'client-ca-file': ca.cert,
  };
  const hub = await startEmbeddedHub(
    Object.entries(flags).map(([flag, value]) => `--karmada-estimator-${flag}=${value}`),
  );
  onTestFinished(() => hub.close());

  const holding = (pair?: PairFiles) =>
    credentials.createSsl(
      readFileSync(ca.cert),
      pair && readFileSync(pair.key),
      pair && readFileSync(pair.cert),
    );
  const clients = [
    holding(newCertificate(folder.path, 'karmada', ca)),
    holding(newCertificate(folder.path, 'stranger', otherCa)),
    holding(),
    credentials.createInsecure(),
  ].map((secured) => estimatorAt(securePort, secured));
  onTestFinished(() => clients.forEach((client) => client.close()));
  const answers = clients.map((client) =>
    client.replicas('any', {}).catch(({ code }: { code: number }) => status[code]),
  );
  expect(await Promise.all(answers)).toEqual([-1, ...times(3, 'UNAVAILABLE')]);
});
