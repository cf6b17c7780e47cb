import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Engine } from './engines/engine.js';
import { guarded, StoreUnavailable } from './errors.js';
import { PrismaClient } from './generated/client.js';

export type Query = <Row = never>(text: string, values?: unknown[]) => Promise<Row[]>;

/** Revisions, versions and transaction ids stay far below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/**
 * Prisma serves plain reads and removals. What takes locks or is audited is SQL. So is the path of a snapshot, where each
 * step must be one conditional statement: a process that stalls between two statements would leave locks behind.
 */
export class Database {
  readonly prisma: PrismaClient;
  readonly query: Query;
  private readonly statementNames = new Map<string, string>();

  constructor(private readonly engine: Engine) {
    this.prisma = new PrismaClient({ adapter: new PrismaPg(engine.pool, { schema: engine.schema }) });
    this.query = this.queryOn(engine.pool);
  }

  async transaction<T>(mode: string, work: (query: Query) => Promise<T>): Promise<T> {
    const client = await guarded(this.engine.pool.connect());
    const query = this.queryOn(client);
    let lost = false;
    try {
      await query(`BEGIN ${mode}`);
      const result = await work(query);
      await query('COMMIT');
      return result;
    } catch (error) {
      // After a failover this connection may lead to a server that is read-only now, so it is not used again.
      lost = error instanceof StoreUnavailable;
      await client.query('ROLLBACK').catch(() => (lost = true));
      throw error;
    } finally {
      client.release(lost);
    }
  }

  private queryOn(connection: pg.Pool | pg.PoolClient): Query {
    return async <Row>(text: string, values?: unknown[]) => {
      const name = values && this.engine.prepares ? this.nameOf(text) : undefined;
      return (await guarded(connection.query({ name, text, values, types }))).rows as Row[];
    };
  }

  private nameOf(text: string): string {
    if (!this.statementNames.has(text)) this.statementNames.set(text, `s${this.statementNames.size}`);
    return this.statementNames.get(text)!;
  }
}
