import { ApplicationSetRepository } from './repositories/application-sets.js';
import { AuditTrail } from './repositories/audit.js';
import { BacklogRepository } from './repositories/backlog.js';
import { ChangeFeed } from './repositories/change-feed.js';
import { Database } from './database.js';
import type { Engine } from './engines/engine.js';
import { guarded } from './errors.js';
import { HistoryRepository } from './repositories/history.js';
import { InboxRepository } from './repositories/inboxes.js';
import { IngestWindow } from './repositories/ingest-window.js';
import { DeltaRepository } from './repositories/deltas.js';
import { migrate } from './migrate.js';
import { Registry } from './repositories/registry.js';
import { ReservationRepository } from './repositories/reservations.js';
import { serverEngine } from './engines/server-engine.js';
import { SummaryRepository } from './repositories/summaries.js';
import { TokenRepository } from './repositories/tokens.js';

export type StoreLocation = { databaseUrl: string } | { dataDir: string };

/** Everything that the hub keeps. Methods throw StoreUnavailable while the database is out of reach. */
export class Store {
  readonly backlog: BacklogRepository;
  readonly audit: AuditTrail;
  readonly registry: Registry;
  readonly tokens: TokenRepository;
  readonly inboxes: InboxRepository;
  readonly ingestWindow: IngestWindow;
  readonly deltas: DeltaRepository;
  readonly summaries: SummaryRepository;
  readonly applicationSets: ApplicationSetRepository;
  readonly reservations: ReservationRepository;
  readonly history: HistoryRepository;
  readonly changes: ChangeFeed;
  private readonly database: Database;

  constructor(readonly engine: Engine) {
    const database = (this.database = new Database(engine));
    this.backlog = new BacklogRepository(database);
    const audit = (this.audit = new AuditTrail(database));
    this.registry = new Registry(audit);
    this.tokens = new TokenRepository(database, audit);
    this.inboxes = new InboxRepository(database);
    this.ingestWindow = new IngestWindow(database);
    this.deltas = new DeltaRepository(database);
    this.summaries = new SummaryRepository(database);
    this.applicationSets = new ApplicationSetRepository(database, audit);
    this.reservations = new ReservationRepository(database, audit);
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
