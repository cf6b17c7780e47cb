import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { KUBERNETES_VERSION, NODE_COUNT } from '#domain/summary/properties.js';
import { amountsOf, gaugesOf, isOfGauge, largestOf, usageOf } from '../figures/gauges.js';
import { figuresAge, READY_NODE_COUNT } from '../figures/health.js';
import { amountText, counted, grouped } from '../figures/words.js';
import { Bar, Card, UsageCard } from '../parts/meter.js';

export function ClusterCards({ cluster }: { cluster: Cluster }): JSX.Element {
  const { resources, fragmentation, timeSliced = {} } = cluster;
  return (
    <div class="cards">
      <NodesCard cluster={cluster} />
      {gaugesOf([cluster]).map((resource) => (
        <UsageCard
          key={resource}
          resource={resource}
          usage={usageOf(resources, resource)}
          stale={figuresAge(cluster)?.stale}
        >
          {fragmentation && <span>≤ {amountText(resource, onOneNode(cluster, resource))} on one node</span>}
          {Object.entries(timeSliced)
            .filter(([name]) => isOfGauge(name, resource))
            .map(([name, { shares, cards }]) => (
              <span key={name} class="caveat">
                {grouped(shares)} are time-sliced shares of {counted(cards, 'card')}
              </span>
            ))}
        </UsageCard>
      ))}
    </div>
  );
}

/** An upper bound, since it is not known here which nodes the reservations hold. */
function onOneNode({ fragmentation, resources }: Cluster, resource: string): bigint {
  const largest = largestOf(amountsOf(fragmentation!.largestSchedulable, resource));
  const { schedulable = 0n, reserved = 0n } = usageOf(resources, resource) ?? {};
  const free = largestOf([schedulable - reserved]);
  return free < largest ? free : largest;
}

function NodesCard({ cluster: { properties, cordoned } }: { cluster: Cluster }): JSX.Element {
  const [all, ready, version] = [NODE_COUNT, READY_NODE_COUNT, KUBERNETES_VERSION].map(
    (name) => properties[name],
  );
  return (
    <Card title="Nodes">
      {cordoned && <p class="card-aside">{grouped(cordoned.nodeCount)} cordoned</p>}
      <p class={all && !all.stale ? 'figure' : 'figure muted'}>
        {ready?.value ?? '–'} {all && <small>of {all.value} ready</small>}
      </p>
      {all && ready ? (
        <Bar
          percent={(100 * Number(ready.value)) / Number(all.value) || 0}
          tone={all.stale ? 'stale' : 'good'}
        />
      ) : (
        <p class="muted">Not observed yet</p>
      )}
      {version && <p class="card-notes">Kubernetes {version.value}</p>}
    </Card>
  );
}
