import type { Command } from 'commander';
import { OBJECT_SECTIONS } from '#domain/snapshot/sections.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { DUMP_COMMAND } from '../push/dump-command.js';
import type { PushOptions } from '../push/push.js';
import { sectionList } from '../section-list.js';

export function addPushCommand(program: Command): void {
  const command = program
    .command('push')
    .summary("send one snapshot from kubectl's output or a support bundle")
    .description(
      "Send one snapshot from kubectl's JSON or YAML, gzipped or not, or from a folder or .tar.gz: a " +
        'cluster-info dump, support bundle or must-gather. Only scheduling fields are sent.',
    )
    .requiredOption('--cluster <name>', 'a registered cluster')
    .requiredOption('-f, --filename <files...>', 'files, folders or archives to read; - is standard input')
    .option('--kubernetes-version <version>', "the API server's, such as v1.34.3")
    .option(
      '--allow-empty <kinds>',
      'kinds, such as pods, of which finding none means the cluster has none',
      sectionList(OBJECT_SECTIONS),
    )
    .option(
      '--allow-partial',
      'send what a folder or archive holds, although some of it is damaged or missing',
    )
    .option('--dry-run', 'read and check the files, without a hub');
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples({
        'Straight from kubectl': 'kubectl get nodes,pods -A -o json | fleetgauge push --cluster lab -f -',
        'With all that fit can use': `${DUMP_COMMAND} | fleetgauge push --cluster lab -f -`,
        'From saved files': 'fleetgauge push --cluster lab -f nodes.yaml -f pods.json.gz',
        'From a support bundle': 'fleetgauge push --cluster lab -f support-bundle.tar.gz',
      }),
    )
    .action(async (flags: ConnectionFlags & PushOptions & { dryRun?: boolean }) => {
      const client = flags.dryRun ? undefined : await connect(flags);
      const { push } = await import('../push/push.js');
      await push(client, flags);
    });
}
