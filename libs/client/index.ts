export {
  type ClusterListOptions,
  FleetgaugeClient,
  type PageOptions,
  type PutClusterOptions,
  type ReservationListOptions,
  type ReserveOptions,
} from './client.js';
export { HubError, HubUnreachable } from './errors.js';
export type { ClientOptions } from './transport.js';
export type {
  ApiEnablementList,
  Cluster,
  ClusterList,
  ClusterNode,
  NodeList,
  Registration,
} from '#contracts/cluster.js';
export type { ClusterEvent, WatchOptions } from './watch.js';
export type { ClusterSelectors, FleetTotals, WatchEvent } from '#contracts/cluster-query.js';
export type { EventList, FleetHistory, History } from '#contracts/history.js';
export type { ClusterFit, FitAnswer, FitRequest } from '#contracts/fit.js';
export type {
  CountedGroup,
  CountedGroupList,
  NodeGroup,
  NodeGroupList,
  NodeGroupSpec,
} from '#contracts/node-group.js';
export type { Placement, PlacementRequest } from '#contracts/placement.js';
export type { PlacementPolicy } from '#contracts/placement-policy.js';
export type {
  GrantedReservation,
  NewReservation,
  Reservation,
  ReservationList,
  ReservationRequest,
} from '#contracts/reservation.js';
export type { CountedWorkload } from '#contracts/workload.js';
export type { Problem } from '#contracts/problem.js';
export type { Receipt, Section, Snapshot } from '#contracts/snapshot.js';
export type { Identity, IssuedToken, Token, TokenList, TokenRequest } from '#contracts/token.js';
export type { NodePool, NodePoolDeclaration, NodePoolList } from '#contracts/node-pool.js';
export type { Scenario, Simulation, SimulationRequest } from '#contracts/simulation.js';
export type { NodeDetails, PendingList, Usage, UsageOptions } from '#contracts/usage.js';
export type {
  ApplicationSet,
  ApplicationSetList,
  GeneratorAnswer,
  GeneratorRequest,
} from '#contracts/application-set.js';
export type { ApplyRequest, ApplyResult, DeclaredCluster, RegistrationList } from '#contracts/apply.js';
export type { AuditEntry, AuditList, AuditOptions } from '#contracts/audit.js';
