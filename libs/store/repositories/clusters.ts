import type { Labels, Taint } from '#domain/kubernetes/objects.js';
import type { DeclaredPool } from '#domain/node-pools/declared.js';
import type { Database } from '../database.js';
import { guarded, isDuplicate } from '../errors.js';
import { Prisma } from '../generated/client.js';

const MAX_ATTEMPTS = 10;

export interface Registration {
  labels: Labels;
  taints: Taint[];
  properties: Record<string, { value: string; setAt: string }>;
  staleAfterMs: number | null;
  /** Null until some have been declared. */
  nodePools: DeclaredPool[] | null;
}

export class ClusterRegistry {
  constructor(private readonly database: Database) {}

  /** Fields that are left out keep their values. */
  async put(name: string, fields: Partial<Registration>, now: Date): Promise<'created' | 'updated'> {
    const { cluster } = this.database.prisma;
    const data = { name, ...fields } as Partial<Prisma.ClusterCreateManyInput> & { name: string };
    const { count } = await guarded(cluster.updateMany({ where: { name }, data }));
    if (count > 0) return 'updated';

    const { labels = {}, taints = [], properties = {} } = data;
    const created = { ...data, labels, taints, properties, createdAt: now };
    try {
      await guarded(
        cluster.create({
          data: { ...created, inbox: { create: {} }, observation: { create: {} } },
        }),
      );
      return 'created';
    } catch (error) {
      if (isDuplicate(error)) return this.put(name, fields, now);
      throw error;
    }
  }

  /** Updates the cluster if `condition` holds for its registration at the moment of the write. False if not. */
  async updateIf(
    name: string,
    fieldsFor: (stored: Registration) => Partial<Registration>,
    condition: (stored: Registration & { id: number }) => boolean,
  ): Promise<boolean> {
    const { cluster } = this.database.prisma;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const stored = await guarded(cluster.findUnique({ where: { name } }));
      if (!stored || !condition(stored as unknown as Registration & { id: number })) return false;
      const fields = fieldsFor(stored as unknown as Registration);
      const data = { name, ...fields } as Prisma.ClusterUpdateManyMutationInput;
      // One statement, which changes nothing if the row is no longer what was read.
      const unchanged: Prisma.ClusterWhereInput = {
        id: stored.id,
        labels: { equals: stored.labels! },
        taints: { equals: stored.taints! },
        properties: { equals: stored.properties! },
        staleAfterMs: stored.staleAfterMs,
        nodePools: { equals: stored.nodePools ?? Prisma.DbNull },
      };
      if ((await guarded(cluster.updateMany({ where: unchanged, data }))).count > 0) return true;
    }
    return false;
  }

  /** Removes the cluster and all that belongs to it. False if there is none. */
  async remove(name: string): Promise<boolean> {
    return (await guarded(this.database.prisma.cluster.deleteMany({ where: { name } }))).count > 0;
  }

  async forgetUid(name: string): Promise<boolean> {
    const update = this.database.prisma.inbox.updateMany({
      where: { cluster: { name } },
      data: { clusterUid: null },
    });
    return (await guarded(update)).count > 0;
  }
}
