import type { Database } from '../database.js';

/** A cluster whose inbox is ahead of its summary. */
export interface Unsummarised {
  clusterId: number;
  inboxVersion: number;
  summarisedVersion: number;
}

const LIST = `
  SELECT cluster_id AS "clusterId", i.version AS "inboxVersion", o.inbox_version AS "summarisedVersion"
  FROM inboxes i JOIN observations o USING (cluster_id)
  WHERE i.version > o.inbox_version`;

export class BacklogRepository {
  constructor(private readonly database: Database) {}

  list(): Promise<Unsummarised[]> {
    return this.database.query<Unsummarised>(LIST, []);
  }
}
