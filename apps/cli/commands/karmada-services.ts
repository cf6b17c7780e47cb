import { type Command, InvalidArgumentError } from 'commander';
import { dnsLabel, examples, portFlag } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { printDocuments } from '../output/formats.js';
import { warn } from '../output/terminal.js';

interface Flags extends ConnectionFlags {
  host: string;
  port: number;
  namespace: string;
  servicePrefix: string;
  servicePort: number;
}

const KARMADA_PORT = 10_352;
const SERVICE_NAME = /^[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$/;

export function addKarmadaServicesCommand(program: Command): void {
  const command = program
    .command('karmada-services')
    .summary('print the Services that point Karmada at the hub')
    .description("Print a Service for each registered cluster, to apply to Karmada's API server.")
    .argument('[others...]', 'clusters that Karmada has and the hub has not, which need a Service too')
    .requiredOption('--host <name>', "the hub's DNS name, as Karmada's scheduler reaches it", hostName)
    .option('--port <port>', "the hub's --karmada-estimator-port", portFlag, KARMADA_PORT)
    .option(
      '-n, --namespace <name>',
      "Karmada's --scheduler-estimator-service-namespace",
      dnsLabel,
      'karmada-system',
    )
    .option(
      '--service-prefix <prefix>',
      'its --scheduler-estimator-service-prefix',
      dnsLabel,
      'karmada-scheduler-estimator',
    )
    .option('--service-port <port>', 'its --scheduler-estimator-port', portFlag, KARMADA_PORT);
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples({
        'After each join':
          'fleetgauge karmada-services --host fleetgauge-hub-estimator.fleetgauge.svc | kubectl --context karmada apply -f -',
      }),
    )
    .action(async (others: string[], flags: Flags) => {
      const { items } = await (await connect(flags)).listClusters();
      const services = [...new Set([...items.map(({ name }) => name), ...others])].flatMap((cluster) => {
        const name = `${flags.servicePrefix}-${cluster}`;
        if (SERVICE_NAME.test(name)) return serviceFor(name, flags);
        warn(
          `${cluster} is left out: ${name} is too long for a Service, or has a character that one may not`,
        );
        return [];
      });
      if (services.length === 0) throw new Error('there is no cluster to print a Service for');
      await printDocuments(services);
    });
}

function hostName(text: string): string {
  if (/^[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9.])?$/.test(text)) return text;
  throw new InvalidArgumentError('Expected a DNS name, without a scheme or a port.');
}

function serviceFor(name: string, { namespace, host, port, servicePort }: Flags): object {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace, labels: { 'app.kubernetes.io/managed-by': 'fleetgauge' } },
    spec: { type: 'ExternalName', externalName: host, ports: [{ port: servicePort, targetPort: port }] },
  };
}
