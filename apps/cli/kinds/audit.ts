import type { ApplyResult } from '#contracts/apply.js';
import type { AuditEntry } from '#contracts/audit.js';
import type { Scope } from '#domain/access/scope.js';
import { NONE } from '../output/cells.js';
import { changeText } from '../output/changes.js';
import { amountsText, scopeTexts } from '../output/scope.js';
import { shareTexts } from '../output/shares.js';
import type { Kind } from './kind.js';

const PAGE = 1000;
const DEFAULT_LIMIT = 100;

interface Details extends Scope {
  changes?: ApplyResult['items'][number]['changes'];
  resources?: Record<string, string>;
  role?: string;
  clusters?: { cluster: string; replicas?: number; copies?: number }[];
}

function detailsText({ action, details = {} }: AuditEntry): string {
  const { changes = [], resources, role, clusters = [], ...scope } = details as Details;
  const parts = [
    ...(action === 'cluster.delete' ? [] : changes.map(changeText)),
    amountsText(resources).join(','),
    role,
    ...scopeTexts(scope),
    shareTexts(clusters).join(','),
  ];
  return parts.filter(Boolean).join('; ') || NONE;
}

export const audit: Kind<AuditEntry> = {
  singular: 'audit',
  plural: 'audit',
  filters: ['cluster', 'since', 'actor', 'action', 'target', 'team', 'limit'],
  async list(client, { cluster, since, actor, action, target, team, limit = DEFAULT_LIMIT }) {
    const items: AuditEntry[] = [];
    let next: string | undefined;
    do {
      const size = Math.min(PAGE, limit === 0 ? PAGE : limit - items.length);
      const page = await client.listAudit({
        cluster,
        since,
        actor,
        action,
        target,
        team,
        limit: size,
        continue: next,
      });
      items.push(...page.items);
      next = page.continue;
    } while (next && items.length !== limit);
    return {
      items,
      warnings: next ? [`These are the newest ${limit}. For all, pass --limit 0.`] : undefined,
    };
  },
  whenEmpty: 'No audit entries found.',
  sortKeys: { time: ({ time }) => time },
  nameOf: ({ target }) => target,
  columns: () => [
    { header: 'TIME', cell: ({ time }) => time.replace(/\.\d+Z$/, 'Z') },
    { header: 'ACTOR', cell: ({ actor, actorDescription }) => actorDescription ?? actor },
    { header: 'ACTOR ID', cell: ({ actor }) => actor, wide: true },
    { header: 'TEAM', cell: ({ team }) => team ?? NONE },
    { header: 'ACTION', cell: ({ action }) => action },
    { header: 'TARGET', cell: ({ target }) => target },
    { header: 'CLUSTER', cell: ({ cluster }) => cluster ?? NONE, wide: true },
    { header: 'DETAILS', cell: detailsText },
  ],
};
