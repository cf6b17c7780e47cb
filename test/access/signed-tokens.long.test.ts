import { hash } from 'node:crypto';
import { base64url, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import { snapshot } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { newCaller, refusalOf } from '../support/callers.js';
import { fleetgauge } from '../support/cli.js';
import { startEmbeddedHub } from '../support/hub.js';
import { scratchFiles } from '../support/scratch-files.js';
import { type Key, newKey, startIssuer } from './issuer.js';

const save = scratchFiles();
const [key, impostor] = [await newKey('first'), await newKey('first')];
const [provider, elsewhere] = [await startIssuer(key), await startIssuer(impostor)];
afterAll(() => [provider, elsewhere].forEach(({ close }) => close()));

const CONFIG = `\uFEFF# As saved on Windows\r
issuer: ${provider.url}\r
clientId: 1234\r
audiences: [api]\r
groups:\r
  - { group: platform, role: admin }\r
  - { group: 42, role: scheduler, team: shop, clusterSelector: env=prod }\r
`;

/** By what is wrong with each. */
async function badTokens(signer: Key, claims: { iss: string; aud: string; sub: string }) {
  const now = Math.floor(Date.now() / 1000);
  const live = { ...claims, exp: now + 600 };
  const [header, , signature] = (await signer.sign(claims)).split('.');
  return Object.entries({
    expired: await signer.sign({ ...claims, exp: now - 1 }),
    'without expiry': await signer.sign({ ...claims, exp: undefined }),
    'not yet valid': await signer.sign({ ...claims, nbf: now + 300 }),
    'for another audience': await signer.sign({ ...claims, aud: 'other' }),
    unsigned: new UnsecuredJWT(live).encode(),
    altered: [header, base64url.encode(JSON.stringify({ ...live, exp: now + 9999 })), signature].join('.'),
    'signed by another': await impostor.sign(claims),
    'signed with the public key as a secret': await new SignJWT(live)
      .setProtectedHeader({ alg: 'HS256', kid: signer.jwk.kid })
      .sign(Buffer.from(JSON.stringify(signer.jwk))),
    'pointing at its own keys': await impostor.sign(claims, {
      jku: `${elsewhere.url}/keys`,
      jwk: impostor.jwk,
    }),
    'of another issuer': await impostor.sign({ ...claims, iss: elsewhere.url }),
  });
}

describeHub(
  'tokens that others have signed',
  () => startEmbeddedHub(['--oidc-config', save(CONFIG), '--log-level', 'debug']),
  (box) => {
    const using = (token: string) => new FleetgaugeClient({ hub: box.hub.url, token });
    const push = (token: string, cluster: string) =>
      refusalOf(using(token).pushSnapshot(cluster, snapshot([4])));
    const person = { iss: provider.url, aud: '1234', sub: 'u1', groups: ['platform'] };
    const account = {
      issuer: 'https://kubernetes.default.svc',
      subject: 'system:serviceaccount:fleetgauge:agent',
      audience: 'hub',
    };
    const agent = { iss: account.issuer, aud: account.audience, sub: account.subject };

    it("gives a person their first mapped group's role and scope, and someone in none nothing", async () => {
      await Promise.all([
        box.admin.putCluster('prod', { labels: { env: 'prod' } }),
        box.admin.putCluster('dev'),
      ]);
      const developer = using(
        await key.sign({ ...person, aud: ['api'], email: 'dev@example.com', groups: ['x', '42'] }),
      );
      expect(await developer.whoami()).toMatchObject({
        id: 'oidc:u1',
        description: 'dev@example.com',
        role: 'scheduler',
        team: 'shop',
      });
      expect((await developer.listClusters()).items.map(({ name }) => name)).toEqual(['prod']);

      await using(await key.sign({ ...person, groups: ['42', 'platform'] })).deleteCluster('dev');
      expect((await box.admin.listAudit()).items[0]).toMatchObject({
        actor: 'oidc:u1',
        action: 'cluster.delete',
      });
      for (const groups of [['other'], undefined, 'platform-2'])
        expect(await refusalOf(using(await key.sign({ ...person, groups })).listClusters())).toMatch(
          /^403 you are in no group/,
        );
    });

    it('refuses bad ones alike, from people and agents, and logs the cause', async () => {
      const uploaded = await newKey('uploaded');
      await box.admin.putCluster('a', {
        agent: { serviceAccount: { ...account, jwks: { keys: [uploaded.jwk] } } },
      });
      const answers = [
        ...(await badTokens(key, person)).map(async ([fault, token]) => [
          fault,
          await refusalOf(using(token).listClusters()),
        ]),
        ...(await badTokens(uploaded, agent)).map(async ([fault, token]) => [fault, await push(token, 'a')]),
        Promise.resolve([
          'of another account',
          await push(await uploaded.sign({ ...agent, sub: 'system:serviceaccount:default:default' }), 'a'),
        ]),
      ];
      expect(
        (await Promise.all(answers)).filter(([, answer]) => answer !== '401 the token is not accepted'),
      ).toEqual([]);
      expect([await push(await uploaded.sign(agent), 'a'), elsewhere.requests]).toEqual(['accepted', 0]);
      await expect.poll(() => box.hub.service.output).toMatch(/"level":"debug".*"cause":"it has expired"/);
    });

    it("takes an agent's identity for its own cluster's snapshots alone, and only while it is registered", async () => {
      const [own, vaulted] = [await newKey('own'), 'kept-in-a-vault'];
      const identity = {
        tokenSha256: hash('sha256', vaulted).toUpperCase(),
        serviceAccount: { ...account, jwks: { keys: [own.jwk] } },
      };
      await box.admin.putCluster('b', { agent: identity });
      const signed = await own.sign(agent);
      const statuses = async (token: string) =>
        [await push(token, 'b'), await push(token, 'a'), await refusalOf(using(token).getCluster('b'))].map(
          (answer) => answer.split(' ')[0],
        );
      expect([await statuses(signed), await statuses(vaulted)]).toEqual([
        ['accepted', '401', '401'],
        ['accepted', '403', '403'],
      ]);
      expect((await box.send('GET', '/v1/clusters/b')).text).not.toMatch(/agent|Sha256/);

      for (const [field, value] of Object.entries(identity))
        expect(await refusalOf(box.admin.putCluster('copy', { agent: { [field]: value } }))).toMatch(
          /^409 .*would have the same identity/,
        );
      await box.admin.putCluster('b', { agent: null });
      expect([await push(signed, 'b'), await push(vaulted, 'b')]).toEqual([
        expect.stringMatching(/^401/),
        expect.stringMatching(/^401/),
      ]);
    });

    it("follows an issuer's new key, asks it seldom, and outlasts its outage", async () => {
      const [old, next] = [await newKey('old'), await newKey('next')];
      const issuer = await startIssuer(old);
      onTestFinished(issuer.close);
      await box.admin.putCluster('c', { agent: { serviceAccount: { ...account, issuer: issuer.url } } });
      const pushBy = async (signer: Key) =>
        (await push(await signer.sign({ ...agent, iss: issuer.url }), 'c')).split(' ')[0];
      expect(await pushBy(old)).toBe('accepted');
      const uploaded = { serviceAccount: { ...account, issuer: issuer.url, jwks: { keys: [old.jwk] } } };
      expect(await refusalOf(box.admin.putCluster('copy', { agent: uploaded }))).toMatch(/^409/);
      issuer.keys = [next];
      expect(await pushBy(next)).toBe('accepted');
      const before = issuer.requests;
      expect(new Set(await Promise.all(Array.from({ length: 50 }, () => pushBy(old))))).toEqual(
        new Set(['401']),
      );
      expect(issuer.requests - before).toBeLessThanOrEqual(6);
      issuer.close();
      expect([await pushBy(old), await pushBy(next)]).toEqual(['401', 'accepted']);
    });

    it("starts and serves its own tokens while the provider hangs, and takes people's again when it is back", async () => {
      provider.hangs = true;
      await box.hub.service.stop('SIGTERM');
      await box.hub.service.start();
      const signedIn = using(await key.sign(person));
      const waiting = refusalOf(signedIn.listClusters());
      const { token } = await newCaller(box.hub, { role: 'agent', cluster: 'prod' });
      expect([await push(token, 'prod'), await waiting]).toEqual(['accepted', expect.stringMatching(/^503/)]);
      provider.hangs = false;
      await expect.poll(() => refusalOf(signedIn.listClusters())).toBe('accepted');
    });

    it.each([
      [{ tokenSha256: 'abc' }, 'agent.tokenSha256: expected 64 hexadecimal digits'],
      [{ tokenSha256: hash('sha256', '') }, 'the hash of an empty token'],
      [{ serviceAccount: { ...account, issuer: 'http://issuer.example.com' } }, 'must be an https URL'],
      [{ serviceAccount: { ...account, jwks: { keys: [] } } }, 'expected a key at least'],
      [
        { serviceAccount: { ...account, jwks: { keys: [{ ...key.jwk, d: 'secret' }] } } },
        'this is a private key',
      ],
      [
        { serviceAccount: { ...account, jwks: { keys: [{ ...key.jwk, x: 'AAAA' }] } } },
        'jwks.keys[0]: not a usable public key',
      ],
      [{ serviceAccount: { ...account, jwks: { keys: [{ kty: 'oct', k: 'AAAA' }] } } }, 'keys[0].kty'],
    ])('refuses a bad identity when it is set (%#)', async (identity, cause) => {
      const { status, text } = await box.send('PUT', '/v1/clusters/refused', { agent: identity });
      expect([status, text, (await box.send('GET', '/v1/clusters/refused')).status]).toEqual([
        400,
        expect.stringContaining(cause),
        404,
      ]);
    });
  },
);

it.each([
  [{ groups: [] }, 'groups: map a group at least'],
  [{ groups: [{ group: 'a', role: 'agent' }] }, 'groups[0].role'],
  [{ groups: [{ group: 'a', role: 'reader', clusterSelector: 'env in prod' }] }, 'groups[0].clusterSelector'],
  [{ groups: [{ group: 'a', role: 'reader', namespace: 'shop' }] }, '"namespace"'],
  [{ groups: ['reader', 'admin'].map((role) => ({ group: 'a', role })) }, 'groups[1].group: is mapped twice'],
  [
    { groups: [{ group: 'a', role: 'reader', clusterSelector: null }] },
    'groups[0].clusterSelector: is blank',
  ],
  [{ issuer: 'http://sso.example.com' }, 'issuer: expected an https URL'],
])('does not start with the mapping %j', async (fields, cause) => {
  const file = save({
    issuer: provider.url,
    clientId: 'hub',
    groups: [{ group: 'a', role: 'reader' }],
    ...fields,
  });
  expect(await fleetgauge(`hub --port 0 --oidc-config ${file}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(cause),
  });
});
