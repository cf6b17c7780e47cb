import type { HyperNode } from '#domain/kubernetes/objects.js';
import type { Database } from '../database.js';
import { guarded } from '../errors.js';

export interface NodeGroupRecord {
  name: string;
  spec: NonNullable<HyperNode['spec']>;
}

export class NodeGroupRepository {
  constructor(private readonly database: Database) {}

  /**
   * `check` sees all the other groups, and throws to refuse. Writers take turns, so that two of them cannot
   * each add half of a cycle. It is SQL because Prisma has no way to ask for that lock.
   */
  put(group: NodeGroupRecord, check: (others: NodeGroupRecord[]) => void): Promise<'created' | 'updated'> {
    return this.database.transaction('', async (query) => {
      await query('LOCK TABLE node_groups IN SHARE ROW EXCLUSIVE MODE');
      const all = await query<NodeGroupRecord>('SELECT name, spec FROM node_groups');
      const others = all.filter(({ name }) => name !== group.name);
      check(others);
      await query(
        'INSERT INTO node_groups VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET spec = excluded.spec',
        [group.name, JSON.stringify(group.spec)],
      );
      return others.length === all.length ? 'created' : 'updated';
    });
  }

  async remove(name: string): Promise<boolean> {
    return (await guarded(this.database.prisma.nodeGroup.deleteMany({ where: { name } }))).count > 0;
  }
}
