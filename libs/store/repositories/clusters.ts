import type { Labels, Taint } from '#domain/kubernetes/objects.js';
import type { Database } from '../database.js';
import { guarded, isDuplicate } from '../errors.js';
import type { Prisma } from '../generated/client.js';

export interface Registration {
  labels: Labels;
  taints: Taint[];
  properties: Record<string, { value: string; setAt: string }>;
  staleAfterMs: number | null;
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
