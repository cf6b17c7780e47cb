import type { JSX } from 'preact';
import type { FleetTotals } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { GAUGES, usageOf } from '../figures/gauges.js';
import { healthOf } from '../figures/health.js';
import { amountText, counted, grouped } from '../figures/words.js';
import { Card, UsageCard } from '../parts/meter.js';

const STRIP = ['good', 'warn', 'bad', 'stale', 'plain'] as const;

export function Totals({ totals, clusters }: { totals?: FleetTotals; clusters: Cluster[] }): JSX.Element {
  if (!totals) return <div class="cards" />;
  const { clusterCount, readyClusterCount, nodeCount, unobservedClusterCount, stale } = totals;
  const allStale = stale.clusterCount >= clusterCount - unobservedClusterCount;
  return (
    <div class="cards">
      <Card title="Clusters">
        <p class="figure">
          {grouped(clusterCount)}{' '}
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
            <b>{grouped(readyClusterCount)}</b> ready
          </span>
          {stale.clusterCount > 0 && <span class="stale-text">{grouped(stale.clusterCount)} stale</span>}
          {unobservedClusterCount > 0 && <span>{grouped(unobservedClusterCount)} without figures</span>}
        </p>
      </Card>
      {GAUGES.map((resource) => {
        const usage = usageOf(totals.resources, resource);
        const doubtful = usageOf(stale.resources, resource)?.schedulable ?? 0n;
        return (
          (usage || resource !== 'gpu') && (
            <UsageCard key={resource} resource={resource} usage={usage} stale={allStale}>
              {doubtful > 0n && (
                <span class="stale-text" title="The part of the schedulable amount that is in stale clusters">
                  {amountText(resource, doubtful)} stale
                </span>
              )}
            </UsageCard>
          )
        );
      })}
    </div>
  );
}
