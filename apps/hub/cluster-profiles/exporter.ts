import pLimit from 'p-limit';
import { KubeApi } from '#kube/kube-api.js';
import { KubeError } from '#kube/kube-error.js';
import type { FleetCache } from '../fleet/fleet-cache.js';
import type { CacheSync } from '../fleet/cache-sync.js';
import type { ProfileExportSettings } from '../settings.js';
import {
  API_VERSION,
  type ClusterProfile,
  isManagedBy,
  needsWrite,
  newProfile,
  profileName,
  profileStatus,
  withLabels,
} from './profile.js';

const PAGE_SIZE = 500;
const PARALLEL_WRITES = 4;

/**
 * Makes a namespace's ClusterProfiles agree with the fleet. Any number of processes may do so without a leader:
 * each reads the profiles before the database and writes on the resourceVersion that it read, so no write
 * replaces figures with older ones.
 */
export class ProfileExporter {
  private readonly api: KubeApi;
  private readonly path: string;

  constructor(
    private readonly settings: ProfileExportSettings,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly onWrite: () => void,
  ) {
    this.api = new KubeApi(settings);
    this.path = `/apis/${API_VERSION}/namespaces/${settings.namespace}/clusterprofiles`;
  }

  /** Does all that it can before it throws for the profiles that it could not write. */
  async reconcile(): Promise<void> {
    const held = await this.list();
    await this.sync.catchUp();
    const clusters = new Map(this.fleet.list().map(({ name }) => [profileName(name), name]));

    const faults: string[] = [];
    let isOut = false;
    const reconcileOne = async (name: string): Promise<void> => {
      const cluster = clusters.get(name);
      try {
        if (!isOut) await (cluster ? this.update(cluster, held.get(name)) : this.remove(held.get(name)!));
      } catch (error) {
        const status = error instanceof KubeError ? (error.status ?? 503) : undefined;
        // Another process was first, and the next round will see what it did.
        if (status === 409 || (status === 404 && held.has(name))) return;
        faults.push(`${name}: ${(error as Error).message}`);
        isOut ||= status !== undefined && (status === 429 || status >= 500);
      }
    };
    const limit = pLimit(PARALLEL_WRITES);
    const names = new Set([...clusters.keys(), ...held.keys()]);
    await Promise.all(Array.from(names, (name) => limit(reconcileOne, name)));
    if (faults.length > 0) throw new Error(`${faults.length} not written, among them ${faults[0]}`);
  }

  close(): Promise<void> {
    return this.api.close();
  }

  private async list(): Promise<Map<string, ClusterProfile>> {
    const profiles = new Map<string, ClusterProfile>();
    let next: string | undefined;
    do {
      const { items, metadata } = await this.api
        .request<{ items: ClusterProfile[]; metadata: { continue?: string } }>('GET', this.path, {
          query: { limit: PAGE_SIZE, continue: next },
        })
        .catch((cause: KubeError) => {
          if (cause.status !== 404) throw cause;
          throw new Error(`${this.api.origin} does not serve ClusterProfiles: install their CRD`, { cause });
        });
      for (const profile of items) profiles.set(profile.metadata.name, profile);
      next = metadata.continue;
    } while (next);
    return profiles;
  }

  private async update(cluster: string, held: ClusterProfile | undefined): Promise<void> {
    const { manager, refreshMs } = this.settings;
    if (held && !isManagedBy(held, manager)) throw new Error('the name is taken by another cluster manager');
    const member = this.fleet.clusters.get(cluster);
    if (!member) return;
    const { labels } = member.record;
    let profile =
      held ?? (await this.write('POST', this.path, withLabels(newProfile(cluster, manager), labels)));
    const path = `${this.path}/${profile.metadata.name}`;
    const now = Date.now();
    const status = profileStatus(member.document(now), profile.status ?? {}, now);
    if (needsWrite(profile.status ?? {}, status, refreshMs))
      profile = await this.write('PUT', `${path}/status`, { ...profile, status });
    // Last, so that the figures are still written under a Role that does not allow this.
    const labelled = withLabels(profile, labels);
    if (labelled !== profile) await this.write('PUT', path, labelled);
  }

  private async remove(profile: ClusterProfile): Promise<void> {
    const { name, resourceVersion, deletionTimestamp } = profile.metadata;
    if (deletionTimestamp || !isManagedBy(profile, this.settings.manager)) return;
    await this.write('DELETE', `${this.path}/${name}`, { preconditions: { resourceVersion } });
  }

  private async write(method: string, path: string, body: object): Promise<ClusterProfile> {
    const written = await this.api.request<ClusterProfile>(method, path, { body });
    this.onWrite();
    return written;
  }
}
