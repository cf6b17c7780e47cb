import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { OBJECT_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';
import { examples } from '../flags.js';
import { addConnectionFlags, clientOptions, type ConnectionFlags } from '../hub-connection.js';
import { sectionList } from '../section-list.js';

interface AgentFlags extends ConnectionFlags {
  cluster: string;
  kubeconfig?: string;
  context?: string;
  skipSections?: SectionName[];
  probeHost: string;
  probePort: number;
  logLevel: string;
}

export function addAgentCommand(program: Command): void {
  addConnectionFlags(program.command('agent'))
    .description("watch one cluster's nodes and pods, and report them to a hub")
    .addOption(
      new Option('--cluster <name>', 'the name under which the hub knows this cluster')
        .env('FLEETGAUGE_CLUSTER')
        .makeOptionMandatory(),
    )
    .option('--kubeconfig <file>', 'default: KUBECONFIG, ~/.kube/config, or in a pod its service account')
    .option('--context <name>', "default: the kubeconfig's current context")
    .addOption(
      new Option(
        '--skip-sections <sections>',
        'optional kinds not to watch, such as namespaces,resourceClaims',
      )
        .env('FLEETGAUGE_SKIP_SECTIONS')
        .argParser(sectionList(OBJECT_SECTIONS.filter((name) => name !== 'nodes' && name !== 'pods'))),
    )
    .option('--probe-host <address>', 'where /livez, /readyz and /metrics listen', '127.0.0.1')
    .option('--probe-port <port>', 'their port; 0 takes a free one and logs it', parsePort, 0)
    .addOption(
      new Option('--log-level <level>', 'the least level that is logged')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .env('FLEETGAUGE_LOG_LEVEL')
        .default('info'),
    )
    .addHelpText(
      'after',
      examples({
        'Register a cluster, and get its token': 'fleetgauge join prod-1',
        'Report it': 'FLEETGAUGE_TOKEN=... fleetgauge agent --hub https://hub.example.com --cluster prod-1',
      }),
    )
    .action(runAgent);
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  }
  return Number(text);
}

async function runAgent(flags: AgentFlags): Promise<void> {
  const {
    cluster,
    kubeconfig,
    context,
    skipSections,
    probeHost: host,
    probePort: port,
    logLevel: level,
  } = flags;
  // fetch parses HTTP in WebAssembly, and optimising that code takes 30 MiB at the moment of the first push.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  // V8's young generation would grow by 30 MiB during the first list, and stay that large.
  setFlagsFromString('--semi-space-growth-factor=1');
  const hub = await clientOptions(flags);
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, resolve);
  });
  const [{ startAgent }, { pino }] = await Promise.all([import('#agent/agent.js'), import('pino')]);
  const logger = pino({ level });
  const agent = await startAgent({
    cluster,
    hub,
    kubeconfig,
    context,
    skipSections,
    logger,
    probes: { host, port },
  });
  logger.warn({ signal: await signalled }, 'shutting down');
  await agent.stop();
}
