import type { ApplicationSetList, GeneratorAnswer, GeneratorRequest } from '#contracts/application-set.js';
import type { ApplyRequest, ApplyResult, RegistrationList } from '#contracts/apply.js';
import type { AuditList, AuditOptions } from '#contracts/audit.js';
import type { ApiEnablementList, Cluster, ClusterList, NodeList, Registration } from '#contracts/cluster.js';
import type { ClusterSelectors, FleetTotals } from '#contracts/cluster-query.js';
import type { EventList, FleetHistory, History } from '#contracts/history.js';
import type { FitAnswer, FitRequest } from '#contracts/fit.js';
import type { CountedGroupList, NodeGroup, NodeGroupList, NodeGroupSpec } from '#contracts/node-group.js';
import type { NodePoolList } from '#contracts/node-pool.js';
import type { Placement, PlacementRequest } from '#contracts/placement.js';
import type {
  GrantedReservation,
  Reservation,
  ReservationList,
  ReservationRequest,
} from '#contracts/reservation.js';
import type { Simulation, SimulationRequest } from '#contracts/simulation.js';
import type { Receipt, Snapshot } from '#contracts/snapshot.js';
import type { Identity, IssuedToken, TokenList, TokenRequest } from '#contracts/token.js';
import type { NodeDetails, PendingList, Usage, UsageOptions } from '#contracts/usage.js';
import { HubError } from './errors.js';
import { type ClientOptions, Transport } from './transport.js';
import { type ClusterEvent, watchClusters, type WatchOptions } from './watch.js';

export type PageOptions = { labelSelector?: string; limit?: number; continue?: string };
export type ClusterListOptions = PageOptions & ClusterSelectors & { sortBy?: string };

const nodeGroupPath = (name: string): string => `v1/node-groups/${encodeURIComponent(name)}`;
export type ReservationListOptions = { cluster?: string; limit?: number; continue?: string };
/** With a key, a request that got no answer can be sent again without reserving twice. */
export type ReserveOptions = { idempotencyKey?: string };

/** With an ETag, the update fails with status 412 if the registration has been edited since. */
export type PutClusterOptions = { ifMatch?: string };

const MAX_EDIT_ATTEMPTS = 30;

const keyed = ({ idempotencyKey }: ReserveOptions): Record<string, string> =>
  idempotencyKey === undefined ? {} : { 'idempotency-key': idempotencyKey };
const reservationPath = (id: string): string => `v1/reservations/${encodeURIComponent(id)}`;
const clusterPath = (name: string): string => `v1/clusters/${encodeURIComponent(name)}`;

/** One method for each route of the hub. Failures are thrown as HubError or HubUnreachable. */
export class FleetgaugeClient {
  private readonly http: Transport;

  constructor(options: ClientOptions) {
    this.http = new Transport(options);
  }

  /** Lists, then follows changes, reconnecting and listing again as needed. */
  watch(options: WatchOptions = {}): AsyncGenerator<ClusterEvent, void> {
    return watchClusters(this.http, options);
  }

  getFleet(query: ClusterSelectors = {}): Promise<FleetTotals> {
    return this.http.json('GET', 'v1/fleet', { query });
  }

  /** `since` is a time, or a duration such as 24h. */
  getHistory(cluster: string, since?: string): Promise<History> {
    return this.http.json('GET', `${clusterPath(cluster)}/history`, { query: { since } });
  }

  getFleetHistory(query: ClusterSelectors & { since?: string } = {}): Promise<FleetHistory> {
    return this.http.json('GET', 'v1/fleet/history', { query });
  }

  listEvents(cluster: string, since?: string): Promise<EventList> {
    return this.http.json('GET', `${clusterPath(cluster)}/events`, { query: { since } });
  }

  listClusters(query: ClusterListOptions = {}): Promise<ClusterList> {
    return this.http.json('GET', 'v1/clusters', { query });
  }

  getCluster(name: string): Promise<Cluster> {
    return this.http.json('GET', clusterPath(name));
  }

  /** The cluster, and the ETag to give to `putCluster`. */
  async getClusterWithEtag(name: string): Promise<{ cluster: Cluster; etag?: string }> {
    let etag: string | undefined;
    const onHeaders = (headers: Headers): void => void (etag = headers.get('etag') ?? undefined);
    const cluster = await this.http.json<Cluster>('GET', clusterPath(name), { onHeaders });
    return { cluster, etag };
  }

  /** Registers the cluster, or updates the fields that are given. */
  putCluster(
    name: string,
    registration: Registration = {},
    { ifMatch }: PutClusterOptions = {},
  ): Promise<Cluster> {
    const headers = ifMatch === undefined ? undefined : { 'if-match': ifMatch };
    return this.http.json('PUT', clusterPath(name), { body: registration, headers });
  }

  /** Gets the cluster and puts the fields that `edit` gives. It starts again if someone else edits in between. */
  async editCluster(name: string, edit: (cluster: Cluster) => Registration): Promise<Cluster> {
    for (let attempt = 1; ; attempt++) {
      const { cluster, etag } = await this.getClusterWithEtag(name);
      try {
        return await this.putCluster(name, edit(cluster), { ifMatch: etag });
      } catch (error) {
        if (!(error instanceof HubError && error.status === 412) || attempt === MAX_EDIT_ATTEMPTS)
          throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 20 * attempt));
    }
  }

  /** Makes the clusters and node groups as they are given, all or none. */
  apply(request: ApplyRequest): Promise<ApplyResult> {
    return this.http.json('POST', 'v1/apply', { body: request });
  }

  /** The clusters as `apply` takes them. */
  listRegistrations(query: { labelSelector?: string } = {}): Promise<RegistrationList> {
    return this.http.json('GET', 'v1/registrations', { query });
  }

  deleteCluster(name: string): Promise<void> {
    return this.http.json('DELETE', clusterPath(name));
  }

  /** Forgets the cluster's UID, so that the next snapshot binds the name anew. */
  rebindCluster(name: string): Promise<void> {
    return this.http.json('POST', `${clusterPath(name)}/rebind`);
  }

  listNodes(cluster: string, query: PageOptions = {}): Promise<NodeList> {
    return this.http.json('GET', `${clusterPath(cluster)}/nodes`, { query });
  }

  /** With what occupies it. */
  getNode(cluster: string, node: string): Promise<NodeDetails> {
    return this.http.json('GET', `${clusterPath(cluster)}/nodes/${encodeURIComponent(node)}`);
  }

  listNodePools(cluster: string): Promise<NodePoolList> {
    return this.http.json('GET', `${clusterPath(cluster)}/node-pools`);
  }

  listPending(cluster: string): Promise<PendingList> {
    return this.http.json('GET', `${clusterPath(cluster)}/pending`);
  }

  getUsage(query: UsageOptions = {}): Promise<Usage> {
    return this.http.json('GET', 'v1/usage', { query });
  }

  simulate(request: SimulationRequest): Promise<Simulation> {
    return this.http.json('POST', 'v1/simulations', { body: request });
  }

  listApiEnablements(cluster: string): Promise<ApiEnablementList> {
    return this.http.json('GET', `${clusterPath(cluster)}/api-enablements`);
  }

  fit(request: FitRequest): Promise<FitAnswer> {
    return this.http.json('POST', 'v1/fit', { body: request });
  }

  place(request: PlacementRequest, options: ReserveOptions = {}): Promise<Placement> {
    return this.http.json('POST', 'v1/placements', { body: request, headers: keyed(options) });
  }

  /** Asks as Argo CD's plugin generator does. The hub remembers the answer. */
  generate(request: GeneratorRequest): Promise<GeneratorAnswer> {
    return this.http.json('POST', 'api/v1/getparams.execute', { body: request });
  }

  listApplicationSets(): Promise<ApplicationSetList> {
    return this.http.json('GET', 'v1/application-sets');
  }

  forgetApplicationSet(nameOrId: string): Promise<void> {
    return this.http.json('DELETE', `v1/application-sets/${encodeURIComponent(nameOrId)}`);
  }

  /** Throws a HubError with status 409 if the cluster has no room or is not eligible. */
  reserve(request: ReservationRequest, options: ReserveOptions = {}): Promise<GrantedReservation> {
    return this.http.json('POST', 'v1/reservations', { body: request, headers: keyed(options) });
  }

  listReservations(query: ReservationListOptions = {}): Promise<ReservationList> {
    return this.http.json('GET', 'v1/reservations', { query });
  }

  getReservation(id: string): Promise<Reservation> {
    return this.http.json('GET', reservationPath(id));
  }

  renewReservation(id: string, ttlSeconds?: number): Promise<Reservation> {
    return this.http.json('POST', `${reservationPath(id)}/renew`, { body: { ttlSeconds } });
  }

  releaseReservation(id: string): Promise<void> {
    return this.http.json('DELETE', reservationPath(id));
  }

  /** The node groups as they stand in one cluster, or with `groupBy` one for each value of a node label. */
  countNodeGroups(cluster: string, query: { groupBy?: string } = {}): Promise<CountedGroupList> {
    return this.http.json('GET', `${clusterPath(cluster)}/node-groups`, { query });
  }

  listNodeGroups(): Promise<NodeGroupList> {
    return this.http.json('GET', 'v1/node-groups');
  }

  getNodeGroup(name: string): Promise<NodeGroup> {
    return this.http.json('GET', nodeGroupPath(name));
  }

  putNodeGroup(name: string, spec: NodeGroupSpec): Promise<NodeGroup> {
    return this.http.json('PUT', nodeGroupPath(name), { body: spec });
  }

  deleteNodeGroup(name: string): Promise<void> {
    return this.http.json('DELETE', nodeGroupPath(name));
  }

  /** Takes a snapshot, or its JSON already gzipped. */
  pushSnapshot(cluster: string, snapshot: Snapshot | Uint8Array, signal?: AbortSignal): Promise<Receipt> {
    const headers = snapshot instanceof Uint8Array ? { 'content-encoding': 'gzip' } : undefined;
    return this.http.json('POST', `${clusterPath(cluster)}/snapshots`, { body: snapshot, headers, signal });
  }

  whoami(): Promise<Identity> {
    return this.http.json('GET', 'v1/whoami');
  }

  listAudit(query: AuditOptions = {}): Promise<AuditList> {
    return this.http.json('GET', 'v1/audit', { query });
  }

  createToken(request: TokenRequest): Promise<IssuedToken> {
    return this.http.json('POST', 'v1/tokens', { body: request });
  }

  listTokens(): Promise<TokenList> {
    return this.http.json('GET', 'v1/tokens');
  }

  revokeToken(id: string): Promise<void> {
    return this.http.json('DELETE', `v1/tokens/${encodeURIComponent(id)}`);
  }
}
