import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newKey, startIssuer } from '../access/issuer.js';
import { scratchFolder } from '../support/service.js';
import { requestsPerSecond } from './hub-reads.js';
import { count, percentile, type Row } from './measuring.js';
import { withFleet } from './simulated-fleet.js';

const SCOPE = {
  role: 'reader' as const,
  team: 'shop',
  clusterSelector: 'env=prod,tier notin (edge)',
  namespaces: ['shop'],
};

export async function benchScopedReads(seconds: number): Promise<Row[]> {
  const [key, folder] = [await newKey('key'), scratchFolder('bench')];
  const issuer = await startIssuer(key);
  const config = join(folder.path, 'oidc.json');
  writeFileSync(
    config,
    JSON.stringify({ issuer: issuer.url, clientId: 'hub', groups: [{ group: 'shop', ...SCOPE }] }),
  );
  // As long as a provider's token usually is.
  const groups = ['shop', ...Array.from({ length: 40 }, (_, index) => `another-group-${index}`)];
  return withFleet(
    { clusters: 1, nodes: 100, pods: 2000 },
    async ({ hub }) => {
      await hub.admin.putCluster('cluster-0', { labels: { env: 'prod' } });
      const callers = Object.entries({
        'a token without a scope': (await hub.admin.createToken({ role: 'reader' })).token,
        'a token with a selector and namespaces': (await hub.admin.createToken(SCOPE)).token,
        'an OIDC token with the same': await key.sign({ iss: issuer.url, aud: 'hub', sub: 'person', groups }),
      }).map(([caller, token]) => ({ caller, token, rates: [] as number[] }));
      for (let round = 0; round < 5; round++)
        for (const { token, rates } of callers)
          rates.push(await requestsPerSecond(`${hub.url}/v1/clusters/cluster-0`, seconds, token));
      const [unscoped, ...others] = callers;
      return others.map(({ caller, rates }) => ({
        work: `Reading one cluster with ${caller}`,
        figure: `${count(percentile(rates, 0.5))} a second (${percentile(
          rates.map((rate, round) => rate / unscoped!.rates[round]!),
          0.5,
        ).toFixed(2)} of the baseline)`,
        baseline: `${unscoped!.caller}: ${count(percentile(unscoped!.rates, 0.5))} a second`,
        target: 'at least 0.8',
      }));
    },
    ['--oidc-config', config],
  ).finally(() => {
    issuer.close();
    folder.remove();
  });
}
