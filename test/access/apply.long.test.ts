import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { describeHub } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';

const cluster = (name: string, spec = '', labels = 'by: git') => `---
apiVersion: fleetgauge/v1
kind: Cluster
metadata: { name: ${name}, labels: { ${labels} } }
spec: { ${spec} }
`;
const RACK = `---
kind: HyperNode
metadata: { name: rack }
spec: { tier: 1, members: [{ type: Node, selector: { regexMatch: { pattern: ^a } } }] }
`;
const EAST = cluster(
  'east',
  `taints: [{ key: gpu }], properties: { example.com/cost: 1.5 }, staleAfter: 90, extendedResourceToleration: true,
  nodePools: [{ name: gpu, nodeSelector: { pool: gpu }, maxNodes: 4 }], agent: { tokenSha256: "${hash('sha256', 'east')}" }`,
  'by: git, tier: 1',
);

describeHub('fleetgauge apply', startEmbeddedHub, (box) => {
  const cli = (args: string, input?: string) =>
    fleetgauge(args, { input, env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } });
  const apply = async (input: string, flags = '') => {
    const { code, stdout, stderr } = await cli(`apply -f - ${flags}`.trim(), input);
    return code === 0 ? stdout.trim().split('\n') : stderr;
  };
  const stored = async () => [
    await box.admin.listClusters(),
    await box.admin.listNodeGroups(),
    await box.admin.listAudit(),
  ];

  it('makes clusters and node groups, and changes nothing the second time or from what it prints', async () => {
    const file = EAST + cluster('west') + RACK;
    expect(await apply(file)).toEqual([
      'cluster/east created',
      'cluster/west created',
      'node-group/rack created',
    ]);
    expect(await box.admin.getCluster('east')).toMatchObject({
      labels: { tier: '1' },
      staleAfter: '1m30s',
      nodePools: [{ maxNodes: 4 }],
    });
    const before = await stored();
    const unchanged = ['cluster/east unchanged', 'cluster/west unchanged'];
    expect(await apply(`\uFEFF# saved on Windows\n${file}`.replaceAll('\n', '\r\n'))).toEqual([
      ...unchanged,
      'node-group/rack unchanged',
    ]);
    expect(await apply((await cli('get clusters -o manifest')).stdout)).toEqual(unchanged);
    expect(await stored()).toEqual(before);
  });

  it('shows the difference in a dry run, and then prunes only what the selector selects', async () => {
    await box.admin.putCluster('by-hand');
    const [before, file] = [await stored(), cluster('east', 'staleAfter: 2m', 'by: git, env: prod')];
    expect(await apply(file, '--prune -l by=git --dry-run')).toEqual([
      'cluster/east updated (dry run)',
      expect.stringMatching(/^ {2}- agent.tokenSha256: \w{4}\.\.\.$/),
      '  - extendedResourceToleration: true',
      '  + labels.env: prod',
      '  - labels.tier: 1',
      '  - nodePools.gpu: {"maxNodes":4,"nodeSelector":{"pool":"gpu"}}',
      '  - properties.example.com/cost: 1.5',
      '  ~ staleAfter: 1m30s -> 2m',
      '  - taints: ["gpu:NoSchedule"]',
      'cluster/west pruned (dry run)',
    ]);
    expect(await stored()).toEqual(before);
    expect(await apply(file, '--prune -l by=git')).toEqual(['cluster/east updated', 'cluster/west pruned']);
    expect((await box.admin.listClusters()).items).toMatchObject([
      { name: 'by-hand' },
      { name: 'east', taints: [] },
    ]);
  });

  const twins = ['a', 'b']
    .map((name) => cluster(name, `agent: { tokenSha256: "${hash('sha256', 'same')}" }`))
    .join('');
  it.each([
    ['a misspelt field', cluster('bad', 'taint: []'), 'Cluster bad: spec: Unrecognized key: "taint"'],
    ['a misspelt kind', cluster('bad').replace('Cluster', 'Clustre'), 'kind: expected Cluster'],
    [
      'no apiVersion',
      cluster('bad').replace('apiVersion: fleetgauge/v1\n', ''),
      'apiVersion: expected fleetgauge/v1',
    ],
    ['a name twice', cluster('new'), '"new" is given twice'],
    [
      'a property of the hub',
      cluster('bad', 'properties: { kubernetes-fleet.io/node-count: 1 }'),
      'cluster bad: properties.',
    ],
    ['one identity twice', twins, 'would have the same identity'],
    ['another kind', '---\nkind: Secret\n', 'found Secret'],
  ])('applies nothing of a file with %s', async (_fault, document, cause) => {
    const before = await stored();
    expect(
      await apply(cluster('new') + RACK.replace('rack', 'other') + document, '--prune -l by=git'),
    ).toContain(cause);
    expect(await stored()).toEqual(before);
  });

  it('prunes neither without a selector nor without a cluster to keep', async () => {
    expect(await apply(cluster('new'), '--prune')).toContain('--prune and --selector go together');
    expect(await apply(RACK, '--prune -l by=git')).toContain('no cluster is given');
  });

  it('is joined by `join`, which says which earlier tokens are still valid', async () => {
    const idOf = async () => (JSON.parse((await cli('join east -o json')).stdout) as { id: string }).id;
    const [kept, revoked] = [await idOf(), await idOf()];
    await box.admin.revokeToken(revoked);
    const { stderr } = await cli('join east');
    expect(stderr).toMatch(new RegExp(`still valid.*\\n +${kept} +made .* ago, no use recorded\\n`));
    expect(stderr).not.toContain(revoked);
  });
});
