import { join } from 'node:path';
import { dump } from 'js-yaml';
import { expect, it } from 'vitest';
import { node, podOf, times } from '../builders/objects.js';
import { ZONE } from '../builders/zoned-cluster.js';
import { template } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { fleetgauge, run } from '../support/cli.js';
import { ADMIN_TOKEN, BINARY, startEmbeddedHub } from '../support/hub.js';
import { STATUS_CONFIG_MAP } from './autoscalers.js';

describeHub(
  'capacity on the command line',
  () => startEmbeddedHub(['--stale-after', '10m']),
  (box) => {
    const cli = (args: string, input?: string) =>
      fleetgauge(args, { input, env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } });
    const printed = async (args: string, input?: string) =>
      (await cli(args, input)).stdout.replace(/ +/g, ' ');
    async function pushed(file: string | object[], flags = '') {
      const cluster = await box.register();
      const source = Array.isArray(file) ? '-' : join(import.meta.dirname, 'inputs', file);
      const { code, stderr } = await cli(
        `push --cluster ${cluster} -f ${source}${flags}`,
        JSON.stringify({ kind: 'List', items: file }),
      );
      expect(code, stderr).toBe(0);
      await box.waitFor(cluster, ({ resources }) => resources.cpu);
      return cluster;
    }
    const twoZones = (replicas: number) => [
      ...['a', 'b'].map((zone) => ({
        kind: 'Node',
        ...node(`workers-${zone}`, {}, { labels: { [ZONE]: zone } }),
      })),
      ...['a', 'b'].flatMap((zone) =>
        times(replicas, { kind: 'Pod', ...podOf('Job/web', `workers-${zone}`, { cpu: '1' }) }),
      ),
    ];

    it('shows MIG slices, time-sliced shares and overcommitted nodes for what they are', async () => {
      const mig = await pushed('mig-dump.yaml');
      expect(await printed(`get clusters ${mig}`)).toMatch(/ MIG .*\n.* 1\/7 \(14%\) /);
      expect(await printed(`describe cluster ${mig}`)).toContain('1 of 7 MIG slices');
      const sliced = await pushed('time-sliced-node.yaml', ' --allow-empty pods');
      for (const command of [
        `describe cluster ${sliced}`,
        `get clusters ${sliced}`,
        `describe node a --cluster ${sliced}`,
      ])
        expect(await printed(command)).toContain('12 shares of 1 card');
      const text = await printed(`describe cluster ${await pushed('gpu-overcommit-dump.yaml')}`);
      expect(text).toContain('Overcommitted: node a: its pods request 8 nvidia.com/gpu more than it has');
      expect(text).toContain('nvidia.com/gpu 8 8 8 8 (100%)');
    });

    it('counts a pool that is scaled to zero once it is declared', async () => {
      const cluster = await pushed('scaled-to-zero-node.yaml', ' --allow-empty pods');
      const pools =
        '- name: work\n  nodeSelector: {pool: work}\n  maxNodes: "10"\n  template: {status: {allocatable: {cpu: 8, memory: 32Gi}}}\n';
      expect((await cli(`set node-pools ${cluster} -f -`, pools)).code).toBe(0);
      const fit = (flags: string) =>
        printed(`fit --cluster ${cluster} -f -${flags}`, JSON.stringify(template('4')));
      expect(await fit('')).toContain('node pool work could add room');
      expect(await fit(' --include scale-up')).toContain(`${cluster} 0 20, adding 10 to work`);
    });

    it("reads cluster-autoscaler's ConfigMap from a dump, and makes a check of a simulation", async () => {
      const status = dump({
        autoscalerStatus: 'Running',
        nodeGroups: [{ name: 'workers', health: { maxSize: 5 } }],
      });
      const other = { ...STATUS_CONFIG_MAP, metadata: { name: 'other' }, data: { status: 'secret' } };
      const [tight, roomy] = [
        await pushed([...twoZones(3), other, { ...STATUS_CONFIG_MAP, data: { status } }]),
        await pushed(twoZones(2)),
      ];
      expect(await printed(`get node-pools --cluster ${tight}`)).toContain(
        'workers cluster-autoscaler 2 nodes=5 3',
      );
      const losing = (cluster: string, flags = '') =>
        cli(`simulate --cluster ${cluster} --lose-each ${ZONE}${flags}`);
      const failed = await losing(tight);
      expect(failed.stdout.replace(/ +/g, ' ')).toContain(
        `${ZONE}=a default Job/web 2 1 node: insufficient cpu`,
      );
      const others = [
        losing(tight, ' --include scaleUp'),
        losing(roomy),
        losing(await box.register()),
        cli('simulate'),
        losing(roomy, ' --max-age 1h'),
        losing(roomy, ' --max-age 1ms'),
      ];
      expect([failed, ...(await Promise.all(others))].map(({ code }) => code)).toEqual([6, 0, 0, 7, 2, 0, 7]);
    });

    it('marks a tainted cluster in a fit, and says when fewer fit than are asked for', async () => {
      const cluster = await pushed(twoZones(3));
      await cli(`taint cluster ${cluster} upgrade:NoSchedule`);
      const spec = { replicas: 5, selector: { matchLabels: { app: 'web' } }, template: template() };
      const deployment = JSON.stringify({
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name: 'web' },
        spec,
      });
      expect(await printed(`fit --cluster ${cluster} -f -`, deployment)).toContain(
        'cluster is tainted upgrade:NoSchedule; fewer than the 5 asked for',
      );
    });

    it('writes exact CSV in which no text is a formula', async () => {
      const labelled = (team: string, priority: number) => {
        const made = podOf('Job/x', 'n', { cpu: '1500m', memory: '1Gi' }, { priority });
        return { kind: 'Pod', ...made, metadata: { ...made.metadata, labels: { team } } };
      };
      const cluster = await pushed([
        { kind: 'Node', ...node('n') },
        labelled('=SUM(A1,"x")', -10),
        labelled('\t@cmd', 0),
      ]);
      const lines = async (by: string) =>
        (await cli(`get usage --cluster ${cluster} --by ${by} -o csv --no-headers`)).stdout.split('\n');
      expect((await lines('label:team')).map((line) => line.split(',1.5,1073741824,')[0])).toEqual([
        "'@cmd",
        `"'=SUM(A1,""x"")"`,
        '',
      ]);
      expect((await lines('priority'))[0]).toMatch(/^-10,/);
      for (const kind of [
        'clusters',
        'nodes',
        'node-groups',
        'node-pools',
        'pending',
        'history',
        'reservations',
        'tokens',
      ])
        expect((await cli(`get ${kind} -o csv`)).stdout, kind).toMatch(/^[A-Z]+,[A-Z]/);
    });

    it.each([
      ['si', 'simulate'],
      ['get node-p', 'node-pools'],
      ['get clusters -o c', 'csv'],
      ['fit --include s', 'scaleUp'],
      ['simulate --lose-e', '--lose-each'],
    ])('completes "%s" in bash', async (typed, word) => {
      const script = `fleetgauge() { "$0" "$BINARY" "$@"; }; source <(fleetgauge completion bash)
      COMP_WORDS=(fleetgauge ${typed}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _fleetgauge; echo "\${COMPREPLY[@]}"`;
      expect((await run('bash', ['-c', script, process.execPath], { env: { BINARY } })).stdout).toBe(
        `${word}\n`,
      );
    });
  },
);
