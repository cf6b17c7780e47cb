import { BacklogRepository } from './repositories/backlog.js';
import { ChangeFeed } from './repositories/change-feed.js';
import { ClusterRegistry } from './repositories/clusters.js';
import { Database } from './database.js';
import type { Engine } from './engines/engine.js';
import { guarded } from './errors.js';
import { HistoryRepository } from './repositories/history.js';
import { InboxRepository } from './repositories/inboxes.js';
import { IngestWindow } from './repositories/ingest-window.js';
import { DeltaRepository } from './repositories/deltas.js';
import { migrate } from './migrate.js';
import { NodeGroupRepository } from './repositories/node-groups.js';
import { ReservationRepository } from './repositories/reservations.js';
import { serverEngine } from './engines/server-engine.js';
import { SummaryRepository } from './repositories/summaries.js';
import { TokenRepository } from './repositories/tokens.js';

export type StoreLocation = { databaseUrl: string } | { dataDir: string };

/** Everything that the hub keeps. Methods throw StoreUnavailable while the database is out of reach. */
export class Store {
  readonly backlog: BacklogRepository;
  readonly clusters: ClusterRegistry;
  readonly tokens: TokenRepository;
  readonly inboxes: InboxRepository;
  readonly ingestWindow: IngestWindow;
  readonly deltas: DeltaRepository;
  readonly summaries: SummaryRepository;
  readonly nodeGroups: NodeGroupRepository;
  readonly reservations: ReservationRepository;
  readonly history: HistoryRepository;
  readonly changes: ChangeFeed;
  private readonly database: Database;

  constructor(readonly engine: Engine) {
    const database = (this.database = new Database(engine));
    this.backlog = new BacklogRepository(database);
    this.clusters = new ClusterRegistry(database);
    this.tokens = new TokenRepository(database);
    this.inboxes = new InboxRepository(database);
    this.ingestWindow = new IngestWindow(database);
    this.deltas = new DeltaRepository(database);
    this.summaries = new SummaryRepository(database);
    this.nodeGroups = new NodeGroupRepository(database);
    this.reservations = new ReservationRepository(database);
    this.history = new HistoryRepository(database);
    this.changes = new ChangeFeed(database);
  }

  /** Connects and migrates. */
  static async open(location: StoreLocation): Promise<Store> {
    const engine =
      'databaseUrl' in location
        ? await serverEngine(location.databaseUrl)
        : await (await import('./engines/embedded-engine.js')).embeddedEngine(location.dataDir);
    try {
      await guarded(engine.pool.query('SELECT 1'));
      await migrate(engine.pool);
    } catch (error) {
      await engine.close();
      throw error;
    }
    return new Store(engine);
  }

  /** Prisma's first query loads its compiler, which would hold up a process that is serving. */
  async warmUp(): Promise<void> {
    await guarded(this.database.prisma.cluster.findFirst({ select: { id: true } }));
  }

  close(): Promise<void> {
    return this.engine.close();
  }
}
