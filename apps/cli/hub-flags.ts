import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '#domain/kubernetes/duration.js';
import { isLoopback } from '#domain/loopback.js';
import { DEFAULT_GRADES, type Grade, parseGrades } from '#domain/summary/fragmentation.js';
import { isQuantity, parseAmount } from '#domain/kubernetes/quantity.js';
import type { HubRole, HubSettings } from '#hub/settings.js';
import { KeyPair } from '#hub/tls/key-pair.js';
import { dnsLabel, durationFlag, parsedFlag, portFlag } from './flags.js';

export interface HubFlags {
  host: string;
  port: number;
  role: HubRole;
  dataDir: string;
  staleAfter: number;
  readyAfter: number;
  historyRetention: number;
  auditRetention: number;
  maxSnapshotSize: number;
  maxSnapshotRate: number;
  grades: Grade[];
  tlsCertFile?: string;
  tlsKeyFile?: string;
  clusterProfileNamespace?: string;
  clusterProfileKubeconfig?: string;
  clusterProfileContext?: string;
  clusterProfileManager: string;
  clusterProfileInterval: number;
  clusterProfileRefresh?: number;
  karmadaEstimatorPort?: number;
  karmadaEstimatorCertFile?: string;
  karmadaEstimatorKeyFile?: string;
  karmadaEstimatorClientCaFile?: string;
  oidcConfig?: string;
  logLevel: string;
}

const MEBIBYTE = 1024 * 1024;

/** Each flag can also be given as a variable: --stale-after as FLEETGAUGE_STALE_AFTER. */
function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`FLEETGAUGE_${option.name().replaceAll('-', '_').toUpperCase()}`);
}

type Parser = (text: string) => number;

function within(low: number, high: number, expected: string, parse: Parser): Parser {
  return (text: string): number => {
    const value = text.trim() === '' ? NaN : parse(text);
    if (!(value >= low && value <= high)) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

function duration(flags: string, description: string, fallback: string, least = '1s'): Option {
  return setting(flags, description)
    .argParser(within(parseDuration(least), Infinity, `at least ${least}`, durationFlag))
    .default(parseDuration(fallback), fallback);
}

export function addHubFlags(command: Command): Command {
  const bytes = (text: string): number => (isQuantity(text) ? Number(parseAmount('memory', text)) : NaN);
  const dataHome = process.env.XDG_DATA_HOME || join(homedir(), '.local/share');
  const options = [
    setting('--host <address>', 'the address to listen on').default('127.0.0.1'),
    // No variable: Kubernetes sets FLEETGAUGE_PORT to a URL in every pod beside a Service named fleetgauge.
    new Option('--port <port>', 'the port to listen on; 0 picks a free one')
      .argParser(portFlag)
      .default(8080),
    setting('--role <role>', 'the part of the hub to run').choices(['all', 'api', 'worker']).default('all'),
    setting('--data-dir <folder>', 'where to keep data without DATABASE_URL').default(
      join(dataHome, 'fleetgauge'),
    ),
    duration(
      '--stale-after <duration>',
      "the silence after which a cluster's figures are stale",
      '40s',
      '100ms',
    ),
    duration('--ready-after <duration>', 'how long health reports must agree to move Ready', '30s', '0s'),
    duration('--history-retention <duration>', 'how long history is kept', '30d'),
    duration('--audit-retention <duration>', 'how long the audit trail is kept', '90d'),
    setting('--max-snapshot-size <quantity>', 'the largest snapshot, counted after gunzip')
      .argParser(within(1024, 500 * MEBIBYTE, 'a size from 1Ki to 500Mi', bytes))
      .default(128 * MEBIBYTE, '128Mi'),
    setting('--max-snapshot-rate <number>', 'snapshots a second that one cluster may send')
      .argParser(within(0.001, 100_000, 'a number from 0.001 to 100000', Number))
      .default(50),
    setting('--grades <cpu:memory,...>', 'the least free CPU and memory of each fragmentation grade')
      .argParser(parsedFlag(parseGrades))
      .default(parseGrades(DEFAULT_GRADES), DEFAULT_GRADES),
    setting('--tls-cert-file <file>', 'serve HTTPS with this PEM certificate chain'),
    setting('--tls-key-file <file>', "the certificate's PEM private key"),
    setting('--cluster-profile-namespace <name>', 'keep a ClusterProfile for each cluster in this namespace')
      .argParser(dnsLabel)
      .conflicts('demo'),
    setting(
      '--cluster-profile-kubeconfig <file>',
      "that namespace's API server; in a pod, by default its own",
    ),
    setting('--cluster-profile-context <name>', 'a context of that kubeconfig'),
    setting('--cluster-profile-manager <name>', "the name that marks ClusterProfiles as this hub's")
      .argParser(dnsLabel)
      .default('fleetgauge'),
    duration('--cluster-profile-interval <duration>', 'the time between rounds of export', '10s', '100ms'),
    setting(
      '--cluster-profile-refresh <duration>',
      'also write when lastObservedTime is this far behind',
    ).argParser(within(1000, Infinity, 'at least 1s', durationFlag)),
    // No variable either, for the same reason as --port.
    new Option('--karmada-estimator-port <port>', "serve Karmada's estimator calls on this port").argParser(
      portFlag,
    ),
    setting(
      '--karmada-estimator-client-ca-file <file>',
      'serve only clients with a certificate from this CA',
    ),
    setting('--karmada-estimator-cert-file <file>', "that port's certificate; by default --tls-cert-file"),
    setting('--karmada-estimator-key-file <file>', "that certificate's key"),
    setting(
      '--oidc-config <file>',
      'single sign-on: the OpenID provider, and what each of its groups may do',
    ),
    setting('--log-level <level>', 'the least that is logged')
      .choices(['debug', 'info', 'warn', 'error', 'silent'])
      .default('info'),
  ];
  for (const option of options) command.addOption(option);
  return command;
}

export function hubSettings(flags: HubFlags, env: NodeJS.ProcessEnv): HubSettings {
  const databaseUrl = urlVariable(env, 'DATABASE_URL', ['postgresql', 'postgres']);
  const redisUrl = urlVariable(env, 'REDIS_URL', ['redis', 'rediss']);
  const adminToken = env.FLEETGAUGE_ADMIN_TOKEN?.trim() || undefined;
  const { host, port, role, dataDir, logLevel, maxSnapshotRate, tlsCertFile, tlsKeyFile } = flags;

  if (databaseUrl && !adminToken) throw new Error('FLEETGAUGE_ADMIN_TOKEN is required with DATABASE_URL');
  if (adminToken && !/^[!-~]+$/.test(adminToken)) {
    throw new Error('FLEETGAUGE_ADMIN_TOKEN must be printable ASCII without spaces');
  }
  if (!databaseUrl && redisUrl) throw new Error('REDIS_URL needs DATABASE_URL: Redis holds only the queue');
  if (!databaseUrl && role !== 'all') {
    throw new Error(`--role ${role} needs DATABASE_URL: the embedded database serves one process`);
  }
  if (!tlsCertFile !== !tlsKeyFile) throw new Error('--tls-cert-file and --tls-key-file go together');

  return {
    host,
    port,
    role,
    dataDir,
    databaseUrl,
    redisUrl,
    adminToken,
    logLevel,
    maxSnapshotRate,
    maxSnapshotBytes: flags.maxSnapshotSize,
    staleAfterMs: flags.staleAfter,
    readyAfterMs: flags.readyAfter,
    grades: flags.grades,
    historyRetentionMs: flags.historyRetention,
    auditRetentionMs: flags.auditRetention,
    tls: tlsCertFile && tlsKeyFile ? new KeyPair(tlsCertFile, tlsKeyFile) : undefined,
    profileExport: profileExportSettings(flags),
    estimator: estimatorSettings(flags),
  };
}

function estimatorSettings(flags: HubFlags): HubSettings['estimator'] {
  const { karmadaEstimatorPort: port, karmadaEstimatorClientCaFile: ca } = flags;
  const { karmadaEstimatorCertFile: ownCert, karmadaEstimatorKeyFile: ownKey } = flags;
  if (port === undefined) {
    if (ca || ownCert || ownKey)
      throw new Error("the estimator's certificates need --karmada-estimator-port");
    return undefined;
  }
  if (!ca) {
    if (isLoopback(flags.host) && !ownCert && !ownKey) return { port };
    throw new Error(
      'Karmada sends no token, so off loopback or with TLS its port needs --karmada-estimator-client-ca-file',
    );
  }
  const [cert, key] = ownCert || ownKey ? [ownCert, ownKey] : [flags.tlsCertFile, flags.tlsKeyFile];
  if (!cert || !key)
    throw new Error('mutual TLS needs --karmada-estimator-cert-file and --karmada-estimator-key-file');
  return { port, tls: new KeyPair(cert, key, ca) };
}

function profileExportSettings(flags: HubFlags): HubSettings['profileExport'] {
  const { clusterProfileNamespace: namespace, clusterProfileKubeconfig: kubeconfig } = flags;
  const { clusterProfileContext: context, clusterProfileRefresh: refreshMs } = flags;
  const { clusterProfileManager: manager, clusterProfileInterval: intervalMs } = flags;
  if (namespace) return { namespace, kubeconfig, context, manager, intervalMs, refreshMs };
  if (kubeconfig || context || refreshMs) throw new Error('the export needs --cluster-profile-namespace');
  return undefined;
}

/** The value stays out of the message, since it may hold a password. */
function urlVariable(env: NodeJS.ProcessEnv, name: string, schemes: string[]): string | undefined {
  const value = env[name]?.trim();
  if (value && !(schemes.some((scheme) => value.startsWith(`${scheme}://`)) && URL.canParse(value))) {
    throw new Error(`${name} must be a URL that starts with ${schemes[0]}://`);
  }
  return value || undefined;
}
