import { type Command, Option } from 'commander';
import { FleetgaugeClient } from '#client/client.js';
import { HubError } from '#client/errors.js';
import type { Token } from '#contracts/token.js';
import { formatDuration } from '#domain/kubernetes/duration.js';
import { readableAge } from '#domain/kubernetes/readable.js';
import { editLabels } from '../cluster-edits.js';
import { durationFlag, examples, repeated } from '../flags.js';
import { clientOptions } from '../hub-connection.js';
import { printData } from '../output/formats.js';
import { shellWord } from '../output/shell.js';
import { addIssueFlags, expiryOf, type IssueFlags } from './token.js';

interface JoinFlags extends IssueFlags {
  label?: string[];
  staleAfter?: number;
  extendedResourceToleration?: keyof typeof SETTING;
}

const SETTING = { on: true, off: false, auto: null };

export function addJoinCommand(program: Command): void {
  const command = program
    .command('join')
    .summary("register a cluster, and print its agent's token and command")
    .description(
      'Register a cluster and issue its agent a token. Joining again adds a token and keeps the rest.',
    )
    .argument('<name>')
    .option('--label <key=value>', 'label the cluster; repeatable', repeated)
    .option('--stale-after <duration>', 'how long this cluster may stay silent', durationFlag)
    .addOption(
      new Option(
        '--extended-resource-toleration <setting>',
        "whether its API server lets a GPU pod tolerate the GPU's taint; auto takes EKS and GKE to",
      ).choices(Object.keys(SETTING)),
    );
  addIssueFlags(command)
    .addHelpText(
      'after',
      examples({
        'A cluster with an agent': 'fleetgauge join prod-1 --label env=prod',
        'One that is pushed every hour': 'fleetgauge join lab --stale-after 90m',
      }),
    )
    .action(join);
}

async function join(name: string, flags: JoinFlags): Promise<void> {
  const added = editLabels({}, flags.label?.flatMap((labels) => labels.split(',')) ?? []);
  const options = await clientOptions(flags);
  const client = new FleetgaugeClient(options);
  const staleAfter = flags.staleAfter === undefined ? undefined : formatDuration(flags.staleAfter);
  const setting = flags.extendedResourceToleration;
  const fields = { staleAfter, extendedResourceToleration: setting && SETTING[setting] };
  let known = true;
  try {
    await client.editCluster(name, ({ labels }) => ({ labels: { ...labels, ...added }, ...fields }));
  } catch (error) {
    if (!(error instanceof HubError && error.status === 404)) throw error;
    known = false;
    await client.putCluster(name, { labels: added, ...fields });
  }
  const issued = await client.createToken({ role: 'agent', cluster: name, expiresAt: expiryOf(flags) });
  if (known) await tellOfEarlierTokens(client, issued);
  if (flags.output) return printData(issued, flags.output);

  const words = [
    '--hub',
    options.hub,
    '--cluster',
    name,
    ...(flags.caFile ? ['--ca-file', flags.caFile] : []),
  ];
  console.error(
    `cluster/${name} ${known ? 'was registered already' : 'registered'}. Its new token is shown only this once.\n` +
      'Start the agent where kubectl reaches that cluster (add --context to choose one):\n',
  );
  console.log(
    `FLEETGAUGE_TOKEN=${shellWord(issued.token)} fleetgauge agent ${words.map(shellWord).join(' ')}`,
  );
}

async function tellOfEarlierTokens(client: FleetgaugeClient, issued: Token): Promise<void> {
  const { items, warnings } = await client.listTokens();
  const valid = items.filter(
    ({ id, cluster, expiresAt }) =>
      id !== issued.id && cluster === issued.cluster && !(expiresAt && Date.parse(expiresAt) <= Date.now()),
  );
  if (valid.length === 0) return;
  console.error('These earlier tokens are still valid. End each with `fleetgauge token revoke ID`:');
  for (const { id, createdAt, lastUsedAt } of valid) {
    const use = lastUsedAt
      ? `last used ${ago(lastUsedAt)}`
      : warnings
        ? 'last use unknown'
        : 'no use recorded';
    console.error(`  ${id}  made ${ago(createdAt)}, ${use}`);
  }
}

const ago = (time: string): string => `${readableAge(Date.now() - Date.parse(time))} ago`;
