import { type DynamicModule, Module, type Provider, type Type } from '@nestjs/common';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Store } from '#store/store.js';
import { ApplicationSetsController } from './argo-cd/application-sets.controller.js';
import { ChoicesService } from './argo-cd/choices.service.js';
import { GeneratorService } from './argo-cd/generator.service.js';
import { AuditController } from './audit/audit.controller.js';
import { AuditService } from './audit/audit.service.js';
import { Access } from './auth/access.js';
import { Authenticator } from './auth/authenticator.js';
import { TokenUses } from './auth/token-uses.js';
import { TokensController } from './auth/tokens.controller.js';
import { TokensService } from './auth/tokens.service.js';
import { PeriodicTasks } from './periodic-tasks.js';
import { ProfileExport } from './cluster-profiles/profile-export.js';
import { ClusterListService } from './clusters/cluster-list.service.js';
import { ClustersController } from './clusters/clusters.controller.js';
import { ContentsService } from './clusters/contents.service.js';
import { TotalsController } from './clusters/totals.controller.js';
import { FitController } from './fit/fit.controller.js';
import { FitService } from './fit/fit.service.js';
import { Fitter } from './fit/fitter.js';
import { FleetCache } from './fleet/fleet-cache.js';
import { CacheSync } from './fleet/cache-sync.js';
import { HealthChecks } from './health/health-checks.js';
import { HealthController } from './health/health.controller.js';
import { HistoryController } from './history/history.controller.js';
import { HistoryService } from './history/history.service.js';
import { RateLimiter } from './ingest/rate-limiter.js';
import { IngestController } from './ingest/ingest.controller.js';
import { IngestService } from './ingest/ingest.service.js';
import { SnapshotParser } from './ingest/snapshot-parser.js';
import { SnapshotReader } from './ingest/snapshot-reader.js';
import { UptimeRecorder } from './ingest/uptime-recorder.js';
import { EstimatorPort } from './karmada/estimator-port.js';
import { Log } from './log.js';
import { FleetMetrics } from './metrics/fleet-metrics.js';
import { HealthMetrics } from './metrics/health-metrics.js';
import { HubMetrics } from './metrics/hub-metrics.js';
import { MetricsController } from './metrics/metrics.controller.js';
import { GroupDefinitions } from './node-groups/group-definitions.js';
import { NodeGroupsController } from './node-groups/node-groups.controller.js';
import { NodeGroupsService } from './node-groups/node-groups.service.js';
import { PlacementsController } from './placements/placements.controller.js';
import { PlacementsService } from './placements/placements.service.js';
import { ApplyController } from './registry/apply.controller.js';
import { ApplyService } from './registry/apply.service.js';
import { RegistryService } from './registry/registry.service.js';
import { Grants } from './reservations/grants.js';
import { ReservedRoom } from './reservations/reserved-room.js';
import { ReservationsController } from './reservations/reservations.controller.js';
import { ReservationsService } from './reservations/reservations.service.js';
import { HubSettings } from './settings.js';
import { SimulationsController } from './simulations/simulations.controller.js';
import { SimulationsService } from './simulations/simulations.service.js';
import { Summariser } from './summaries/summariser.js';
import { SummaryProcessor } from './summaries/summary.processor.js';
import { Sweep } from './summaries/sweep.js';
import { CertificateRenewal } from './tls/renewal.js';
import { Upkeep } from './upkeep/upkeep.js';
import { UsageController } from './usage/usage.controller.js';
import { UsageService } from './usage/usage.service.js';
import { WatchController } from './watch/watch.controller.js';
import { WatchService } from './watch/watch.service.js';

interface Feature {
  /** The role that runs it, besides `all`. By default every process does. */
  role?: 'api' | 'worker';
  controllers?: Type[];
  providers?: Provider[];
}

const FEATURES: Feature[] = [
  { providers: [PeriodicTasks, FleetCache, CacheSync, Access, Authenticator, TokenUses] },
  { controllers: [HealthController], providers: [HealthChecks] },
  { providers: [CertificateRenewal] },
  { controllers: [MetricsController], providers: [HubMetrics, HealthMetrics] },
  { role: 'api', providers: [FleetMetrics] },
  { role: 'api', providers: [ProfileExport] },
  { role: 'api', controllers: [TokensController], providers: [TokensService] },
  { role: 'api', controllers: [AuditController], providers: [AuditService] },
  { role: 'api', controllers: [ApplyController], providers: [ApplyService] },
  {
    role: 'api',
    controllers: [ClustersController, TotalsController],
    providers: [RegistryService, ClusterListService, ContentsService],
  },
  {
    role: 'api',
    controllers: [IngestController],
    providers: [IngestService, RateLimiter, SnapshotReader, SnapshotParser, UptimeRecorder],
  },
  { role: 'api', controllers: [WatchController], providers: [WatchService] },
  { role: 'api', controllers: [HistoryController], providers: [HistoryService] },
  { role: 'api', controllers: [NodeGroupsController], providers: [NodeGroupsService, GroupDefinitions] },
  { role: 'api', controllers: [FitController], providers: [FitService, Fitter] },
  { role: 'api', providers: [EstimatorPort] },
  {
    role: 'api',
    controllers: [ReservationsController],
    providers: [ReservationsService, Grants, ReservedRoom],
  },
  { role: 'api', controllers: [PlacementsController], providers: [PlacementsService] },
  { role: 'api', controllers: [ApplicationSetsController], providers: [GeneratorService, ChoicesService] },
  { role: 'api', controllers: [UsageController], providers: [UsageService] },
  { role: 'api', controllers: [SimulationsController], providers: [SimulationsService] },
  { role: 'worker', providers: [SummaryProcessor, Summariser, Sweep, Upkeep] },
];

@Module({})
export class HubModule {
  static with(settings: HubSettings, store: Store, queue: SummaryQueue, log: Log): DynamicModule {
    const features = FEATURES.filter(
      ({ role }) => !role || settings.role === 'all' || settings.role === role,
    );
    return {
      module: HubModule,
      controllers: features.flatMap(({ controllers = [] }) => controllers),
      providers: [
        { provide: HubSettings, useValue: settings },
        { provide: Store, useValue: store },
        { provide: SummaryQueue, useValue: queue },
        { provide: Log, useValue: log },
        ...features.flatMap(({ providers = [] }) => providers),
      ],
    };
  }
}
