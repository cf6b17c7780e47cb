import type { OidcConfig } from '#contracts/oidc-config.js';
import type { Grade } from '#domain/summary/fragmentation.js';
import type { KeyPair } from './tls/key-pair.js';

export type HubRole = 'all' | 'api' | 'worker';

export interface ProfileExportSettings {
  namespace: string;
  manager: string;
  kubeconfig?: string;
  context?: string;
  intervalMs: number;
  refreshMs?: number;
}

export interface EstimatorSettings {
  port: number;
  /** With the CA that Karmada's certificate must come from. */
  tls?: KeyPair;
}

export type OidcSettings = OidcConfig & { clientSecret?: string };

/** Checked once, by the command line. docs/configuration.md describes each. */
export abstract class HubSettings {
  abstract readonly host: string;
  abstract readonly port: number;
  abstract readonly role: HubRole;
  /** Used when there is no `databaseUrl`. */
  abstract readonly dataDir: string;
  abstract readonly databaseUrl?: string;
  abstract readonly redisUrl?: string;
  abstract readonly adminToken?: string;
  abstract readonly staleAfterMs: number;
  abstract readonly readyAfterMs: number;
  abstract readonly maxSnapshotBytes: number;
  abstract readonly maxSnapshotRate: number;
  abstract readonly historyRetentionMs: number;
  abstract readonly auditRetentionMs: number;
  abstract readonly grades: Grade[];
  abstract readonly tls?: KeyPair;
  abstract readonly profileExport?: ProfileExportSettings;
  abstract readonly estimator?: EstimatorSettings;
  abstract readonly oidc?: OidcSettings;
  abstract readonly logLevel: string;
}
