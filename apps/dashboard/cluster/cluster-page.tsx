import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { KUBERNETES_VERSION, NODE_COUNT } from '#domain/summary/properties.js';
import { amountsOf, GAUGES, largestOf, usageOf } from '../figures/gauges.js';
import { figuresAge, healthOf, READY_NODE_COUNT } from '../figures/health.js';
import { amountText } from '../figures/words.js';
import { Age, Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Labels, taintText } from '../parts/labels.js';
import { Bar, Card, UsageCard } from '../parts/meter.js';
import { Empty, Notice } from '../parts/panel.js';
import { Conditions, Events } from './conditions.js';
import { HistoryPanel } from './history-panel.js';
import { NodeGroups } from './node-groups.js';
import { NodesPanel } from './nodes-panel.js';
import { Properties, ResourceTable } from './properties.js';
import { Reservations } from './reservations.js';

export function ClusterPage({ name, clusters }: { name: string; clusters?: Cluster[] }): JSX.Element {
  const cluster = clusters?.find((each) => each.name === name);
  const back = (
    <a class="back" href="#/">
      ← Fleet
    </a>
  );
  if (!cluster) {
    return (
      <>
        {back}
        <h1>{name}</h1>
        <Empty>{clusters ? 'No cluster has this name.' : 'Loading…'}</Empty>
      </>
    );
  }

  const { status, tone, findings } = healthOf(cluster);
  const age = figuresAge(cluster);
  const gauges = GAUGES.filter((resource) => resource !== 'gpu' || usageOf(cluster.resources, resource));
  return (
    <>
      <div class="cluster-head">
        {back}
        <div class="title">
          <h1>{name}</h1>
          <Badge tone={tone}>{status}</Badge>
          <p class="muted">
            Figures: <Observed age={age} /> · Heartbeat:{' '}
            {cluster.lastHeartbeatTime ? <Age time={cluster.lastHeartbeatTime} /> : 'never'}
          </p>
        </div>
        <div class="chips">
          <Labels labels={cluster.labels} />
          {cluster.taints.map(taintText).map((taint) => (
            <span key={taint} class="chip">
              <b>taint</b> {taint}
            </span>
          ))}
        </div>
      </div>
      {findings.map((finding) => (
        <Notice key={finding.status} tone={finding.tone}>
          <b>{finding.status}.</b>{' '}
          {finding.status === 'Stale' && age && (
            <>
              These figures are from <Age time={age.observationTime} />.{' '}
            </>
          )}
          {finding.detail}
        </Notice>
      ))}
      {cluster.warnings?.map((warning, index) => (
        <Notice key={index} tone="warn">
          <b>Not counted in full:</b> {warning}
        </Notice>
      ))}
      <div class="cards">
        <NodesCard cluster={cluster} />
        {gauges.map((resource) => (
          <UsageCard
            key={resource}
            resource={resource}
            usage={usageOf(cluster.resources, resource)}
            stale={age?.stale}
          >
            {cluster.fragmentation && (
              <span>
                ≤{' '}
                {amountText(
                  resource,
                  largestOf(amountsOf(cluster.fragmentation.largestSchedulable, resource)),
                )}{' '}
                on one node
              </span>
            )}
          </UsageCard>
        ))}
      </div>
      {age && (
        <>
          <HistoryPanel cluster={cluster} resources={gauges} />
          <NodesPanel cluster={cluster} />
          <NodeGroups cluster={cluster} resources={gauges} />
          <Reservations cluster={cluster} />
          <ResourceTable cluster={cluster} />
        </>
      )}
      <Conditions cluster={cluster} />
      <div class="halves">
        <Properties cluster={cluster} />
        <Events cluster={cluster} />
      </div>
    </>
  );
}

function NodesCard({ cluster: { properties } }: { cluster: Cluster }): JSX.Element {
  const [all, ready, version] = [NODE_COUNT, READY_NODE_COUNT, KUBERNETES_VERSION].map(
    (name) => properties[name],
  );
  return (
    <Card title="Nodes">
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
