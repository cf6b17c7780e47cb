import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { clusterLink } from '../data/route.js';
import { figuresAge, healthOf } from '../figures/health.js';
import { counted, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Panel } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';

const SHOWN = 5;

export function Attention({ clusters }: { clusters: Cluster[] }): JSX.Element | null {
  const troubled = sortedBy(
    clusters.filter((cluster) => healthOf(cluster).findings.length > 0),
    (cluster) => healthOf(cluster).rank,
  );
  if (troubled.length === 0) return null;

  const rest = troubled.slice(SHOWN).map((cluster) => healthOf(cluster).status);
  const tally = [...new Set(rest)].map(
    (status) => `${grouped(rest.filter((other) => other === status).length)} ${status.toLowerCase()}`,
  );
  return (
    <Panel title="Needs attention" note={counted(troubled.length, 'cluster')}>
      <ul class="attention">
        {troubled.slice(0, SHOWN).map((cluster) => {
          const { status, tone, findings } = healthOf(cluster);
          const detail = findings.map((finding) => finding.detail).join(' · ');
          return (
            <li key={cluster.name}>
              <Badge tone={tone}>{status}</Badge>
              <a class="name" href={clusterLink(cluster.name)}>
                {cluster.name}
              </a>
              <span class="detail" title={detail}>
                {detail}
              </span>
              <Observed age={figuresAge(cluster)} />
            </li>
          );
        })}
      </ul>
      {rest.length > 0 && <p class="panel-foot">More in the table below: {tally.join(', ')}.</p>}
    </Panel>
  );
}
