import type { JSX } from 'preact';
import type { ClusterSelectors, FleetTotals } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { gaugesOf, usageOf } from '../figures/gauges.js';
import { healthOf, needsAttention } from '../figures/health.js';
import { amountText, counted, grouped } from '../figures/words.js';
import { Card, UsageCard } from '../parts/meter.js';
import { Awaited } from '../parts/panel.js';

const STRIP = ['good', 'warn', 'bad', 'stale', 'plain'] as const;

export function Totals({
  clusters,
  selectors,
}: {
  clusters: Cluster[];
  selectors: ClusterSelectors;
}): JSX.Element {
  const answer = useAnswer({
    key: ['totals', selectors],
    version: clusters,
    ask: () => hub.getFleet(selectors),
  });
  return (
    <div class={clusters.length > 0 ? 'stack totals' : 'stack'}>
      <Awaited answer={answer} subject="The totals">
        {(totals) =>
          clusters.length > 0 && (
            <div class="cards">
              <ClustersCard clusters={clusters} nodeCount={totals.nodeCount} />
              {gaugesOf([totals]).map((resource) => (
                <TotalCard key={resource} resource={resource} totals={totals} />
              ))}
            </div>
          )
        }
      </Awaited>
    </div>
  );
}

/** Counted by the same statuses as the list below it. The API's `readyClusterCount` is of healthy API servers. */
function ClustersCard({ clusters, nodeCount }: { clusters: Cluster[]; nodeCount?: number }): JSX.Element {
  const troubled = clusters.filter(needsAttention).length;
  return (
    <Card title="Clusters">
      <p class="figure">
        {grouped(clusters.length)}{' '}
        {nodeCount !== undefined && <small>with {counted(nodeCount, 'node')}</small>}
      </p>
      <span class="bar strip">
        {STRIP.map((tone) => {
          const { length } = clusters.filter((cluster) => healthOf(cluster).tone === tone);
          return length > 0 && <span key={tone} class={`tone-${tone}`} style={{ flexGrow: length }} />;
        })}
      </span>
      <p class="card-notes">
        <span>
          <b>{grouped(clusters.length - troubled)}</b> ready
        </span>
        {troubled > 0 && (
          <span>
            <b>{grouped(troubled)}</b> {troubled === 1 ? 'needs' : 'need'} attention
          </span>
        )}
      </p>
    </Card>
  );
}

function TotalCard({ resource, totals }: { resource: string; totals: FleetTotals }): JSX.Element {
  const { resources, stale, clusterCount, unobservedClusterCount } = totals;
  const doubtful = usageOf(stale.resources, resource)?.schedulable ?? 0n;
  return (
    <UsageCard
      resource={resource}
      usage={usageOf(resources, resource)}
      stale={stale.clusterCount >= clusterCount - unobservedClusterCount}
    >
      {doubtful > 0n && <span class="stale-text">{amountText(resource, doubtful)} in stale clusters</span>}
    </UsageCard>
  );
}
