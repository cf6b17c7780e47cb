import type { Role } from '#domain/roles.js';
import type { Database } from '../database.js';
import { guarded, isMissingReference } from '../errors.js';

export interface TokenRecord {
  id: string;
  hash: string;
  role: Role;
  cluster: string | null;
  description: string | null;
  createdAt: Date;
  expiresAt: Date | null;
}

export class TokenRepository {
  constructor(private readonly database: Database) {}

  /** False if the token's cluster is not registered. */
  async create({ cluster, ...fields }: TokenRecord): Promise<boolean> {
    const data = { ...fields, cluster: cluster === null ? undefined : { connect: { name: cluster } } };
    try {
      await guarded(this.database.prisma.token.create({ data }));
      return true;
    } catch (error) {
      if (isMissingReference(error)) return false;
      throw error;
    }
  }

  async remove(id: string): Promise<boolean> {
    return (await guarded(this.database.prisma.token.deleteMany({ where: { id } }))).count > 0;
  }
}
