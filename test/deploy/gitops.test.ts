import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import { newKey } from '../access/issuer.js';
import { node } from '../builders/objects.js';
import { estimatorAt, message } from '../integrations/karmada.js';
import { snapshot } from '../scheduling/scene.js';
import { refusalOf } from '../support/callers.js';
import { fleetgauge, run } from '../support/cli.js';
import { startControlPlane } from '../support/control-plane.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { lacks, program, REPOSITORY } from '../support/programs.js';
import { freePort } from '../support/service.js';
import { shiftedClock } from '../support/shifted-clock.js';
import { podProcess } from './pod-process.js';

const ACCOUNT = {
  issuer: 'https://kubernetes.default.svc',
  subject: 'system:serviceaccount:fleetgauge:fleetgauge-agent',
  audience: 'fleetgauge',
};

const documentOf = (name: string, jwks: unknown) =>
  JSON.stringify({
    apiVersion: 'fleetgauge/v1',
    kind: 'Cluster',
    metadata: { name },
    spec: { agent: { serviceAccount: { ...ACCOUNT, jwks } } },
  });

test.skipIf(lacks('joining by a service account', 'helm', 'etcd', 'kube-apiserver', 'kube-scheduler'))(
  "forty clusters join from one file, and a real one's agent goes on through its token's rotation",
  async () => {
    const [clock, estimatorPort] = [shiftedClock(), await freePort()];
    const [plane, hub] = await Promise.all([
      startControlPlane({ scheduler: true }),
      startEmbeddedHub(['--karmada-estimator-port', String(estimatorPort)], { variables: clock.variables }),
    ]);
    onTestFinished(() => Promise.all([plane.close(), hub.close()]).then(clock.close));
    await plane.request('POST', '/api/v1/nodes', node('n1'));

    // All have one issuer, subject and audience, as self-managed clusters do.
    const keys = await Promise.all(Array.from({ length: 39 }, (_, index) => newKey(`c${index}`)));
    const documents = [
      documentOf('real', await plane.request('GET', '/openid/v1/jwks')),
      ...keys.map(({ jwk }) => documentOf(jwk.kid, { keys: [jwk] })),
    ];
    const env = { FLEETGAUGE_HUB: hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN };
    expect(await fleetgauge('apply -f -', { env, input: documents.join('\n') })).toMatchObject({
      code: 0,
    });
    const push = (token: string, cluster: string) =>
      refusalOf(new FleetgaugeClient({ hub: hub.url, token }).pushSnapshot(cluster, snapshot([4])));
    for (const { jwk, sign } of keys) {
      const token = await sign({ iss: ACCOUNT.issuer, sub: ACCOUNT.subject, aud: [ACCOUNT.audience] });
      expect([await push(token, jwk.kid), await push(token, 'real')]).toEqual([
        'accepted',
        '401 the token is not accepted',
      ]);
    }

    async function install(expirationSeconds: number) {
      const values = `image.repository=x,cluster=real,hub.url=${hub.url},hub.serviceAccountToken.audience=fleetgauge`;
      const release = `upgrade --install fleetgauge-agent deploy/helm/fleetgauge-agent -n fleetgauge --create-namespace --kubeconfig ${plane.kubeconfig}`;
      const args = `${release} --set ${values},hub.serviceAccountToken.expirationSeconds=${expirationSeconds}`;
      expect(await run(program('helm'), args.split(' '), { cwd: REPOSITORY })).toMatchObject({ code: 0 });
      return podProcess(plane, 'fleetgauge', 'fleetgauge-agent');
    }
    const agent = await install(600);
    onTestFinished(async () => void (await agent.service.stop()));
    await agent.service.start();
    await expect.poll(() => hub.admin.getFleet()).toMatchObject({ nodeCount: 40, readyClusterCount: 40 });
    expect((await hub.admin.listTokens()).items).toEqual([]);
    const forApiServer = await plane.serviceAccountToken('fleetgauge', 'fleetgauge-agent');
    expect(await push(forApiServer, 'real')).toBe('401 the token is not accepted');

    // The agent reports since when the real scheduler has turned a pod down, which Karmada's descheduler asks about.
    const ownerReferences = [
      { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db', uid: '1', controller: true },
    ];
    const containers = [{ name: 'db', image: 'db', resources: { requests: { cpu: '99' } } }];
    await plane.request('POST', '/api/v1/namespaces/default/pods', {
      metadata: { name: 'db-0', ownerReferences },
      spec: { containers },
    });
    const estimator = estimatorAt(estimatorPort);
    onTestFinished(estimator.close);
    const waitingFor = (seconds: number) =>
      estimator.call(
        'GetUnschedulableReplicas',
        message([1, 'real'], [2, message([2, 'StatefulSet'], [3, 'default'], [4, 'db'])], [3, seconds * 1e9]),
      );
    await expect.poll(() => Promise.all([waitingFor(0), waitingFor(300)])).toEqual([1, 0]);

    // The API server's clock stays, so the new token has to be a longer one. The hub's then passes the old one's end.
    const old = readFileSync(join(agent.root, 'etc/fleetgauge/token/token'), 'utf8');
    await install(7200);
    await clock.shift(700_000);
    expect(await push(old, 'real')).toBe('401 the token is not accepted');
    await plane.request('POST', '/api/v1/nodes', node('n2'));
    await expect.poll(async () => (await hub.admin.listNodes('real')).items).toHaveLength(2);
  },
);
