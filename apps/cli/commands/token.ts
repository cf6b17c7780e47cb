import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Role, ROLES } from '#domain/roles.js';
import { durationFlag, examples, selectorFlag } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { tokens } from '../kinds/tokens.js';
import { addOutputFlags, outputOption, printData } from '../output/formats.js';
import { remove } from './delete.js';
import { type GetFlags, show } from './get.js';

export interface IssueFlags extends ConnectionFlags {
  expiresIn?: number;
  output?: 'json' | 'yaml';
}

interface CreateFlags extends IssueFlags {
  role: Role;
  cluster?: string;
  description?: string;
  team?: string;
  clusterSelector?: string;
  namespaces?: string[];
  maxReserved?: Record<string, string>;
}

/** The flags of a command that issues a token. */
export function addIssueFlags(command: Command): Command {
  return addConnectionFlags(
    command
      .option(
        '--expires-in <duration>',
        "the token's life, such as 12h or 90d; by default, unlimited",
        durationFlag,
      )
      .addOption(outputOption(['json', 'yaml'])),
  );
}

export function expiryOf({ expiresIn }: IssueFlags): string | undefined {
  return expiresIn === undefined ? undefined : new Date(Date.now() + expiresIn).toISOString();
}

function listFlag(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

function amountsFlag(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = listFlag(text).map((pair) => pair.split('='));
  if (pairs.some(({ length }) => length !== 2))
    throw new InvalidArgumentError('Expected amounts such as cpu=200,memory=1Ti.');
  return { ...earlier, ...(Object.fromEntries(pairs) as Record<string, string>) };
}

export function addTokenCommand(program: Command): void {
  const token = program
    .command('token')
    .description('create, list and revoke tokens')
    .addHelpText(
      'afterAll',
      examples({
        'A read-only token for a month':
          'fleetgauge token create --role reader --expires-in 30d > reader.token',
        "A team's scheduler":
          'fleetgauge token create --role scheduler --team shop --cluster-selector env=prod --max-reserved cpu=200',
        'A second token for an agent, to rotate the first':
          'fleetgauge token create --role agent --cluster prod-1',
      }),
    );

  const create = token
    .command('create')
    .description('print a new token; the hub keeps only its hash')
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).makeOptionMandatory())
    .option('--cluster <name>', 'the one cluster that an agent token reports on')
    .option('--description <text>', 'whose it is')
    .option('--team <name>', 'its team, whose reservations alone it renews and releases')
    .option('--cluster-selector <selector>', 'the only clusters that it sees, such as env=prod', selectorFlag)
    .option('--namespaces <names>', 'the only namespaces that it sees, with commas between', listFlag)
    .option(
      '--max-reserved <amounts>',
      'the most that its team may hold, such as cpu=200,memory=1Ti',
      amountsFlag,
    );
  addIssueFlags(create).action(async (flags: CreateFlags) => {
    const { role, cluster, description, team, clusterSelector, namespaces, maxReserved } = flags;
    const scope = { team, clusterSelector, namespaces, maxReserved };
    const client = await connect(flags);
    const issued = await client.createToken({
      role,
      cluster,
      description,
      ...scope,
      expiresAt: expiryOf(flags),
    });
    if (flags.output) return printData(issued, flags.output);
    console.error(`token/${issued.id} created. It is shown only this once:`);
    console.log(issued.token);
  });

  addConnectionFlags(addOutputFlags(token.command('list')))
    .description('list tokens, without their secrets')
    .option('--cluster <name>', "only this cluster's")
    .action((flags: GetFlags) => show(tokens, [], flags));

  addConnectionFlags(token.command('revoke'))
    .description('revoke tokens')
    .argument('<ids...>')
    .action((ids: string[], flags: ConnectionFlags) =>
      remove(
        tokens,
        ids.map((id) => id.replace(/^token\//, '')),
        flags,
      ),
    );
}
