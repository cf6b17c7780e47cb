import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { clusterLink, param, setParams } from '../data/route.js';
import { figuresAge, healthOf, needsAttention } from '../figures/health.js';
import { counted, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Panel } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';

const SHOWN_AT_FIRST = 5;

export function Attention({ clusters }: { clusters: Cluster[] }): JSX.Element | null {
  const troubled = sortedBy(clusters.filter(needsAttention), (cluster) => healthOf(cluster).rank);
  if (troubled.length === 0) return null;

  const isExpanded = param('attention') === 'all';
  const rest = troubled.slice(SHOWN_AT_FIRST).map((cluster) => healthOf(cluster).status);
  const tally = [...new Set(rest)].map(
    (status) => `${grouped(rest.filter((other) => other === status).length)} ${status.toLowerCase()}`,
  );
  return (
    <Panel title="Needs attention" note={counted(troubled.length, 'cluster')}>
      <ul class="attention">
        {troubled.slice(0, isExpanded ? undefined : SHOWN_AT_FIRST).map((cluster) => {
          const { status, tone, findings } = healthOf(cluster);
          return (
            <li key={cluster.name}>
              <Badge tone={tone}>{status}</Badge>
              <a class="name" href={clusterLink(cluster.name)}>
                {cluster.name}
              </a>
              <span class="detail">{findings.map(({ detail }) => detail).join(' · ')}</span>
              <Observed age={figuresAge(cluster)} />
            </li>
          );
        })}
      </ul>
      {rest.length > 0 && (
        <p class="panel-foot">
          <button
            type="button"
            aria-expanded={isExpanded}
            onClick={() => setParams({ attention: isExpanded ? undefined : 'all' })}
          >
            {isExpanded ? 'Show fewer' : `Show all ${grouped(troubled.length)}`}
          </button>
          {!isExpanded && `Also: ${tally.join(', ')}`}
        </p>
      )}
    </Panel>
  );
}
