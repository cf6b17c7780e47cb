import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { hub } from '../data/hub-client.js';
import type { LiveFleet } from '../data/live-fleet.js';
import { clusterLink, linkTo, option, param } from '../data/route.js';
import { gaugesOf } from '../figures/gauges.js';
import { figuresAge, healthOf } from '../figures/health.js';
import { counted } from '../figures/words.js';
import { HistoryPanel } from '../history/history-panel.js';
import { periodsOf } from '../history/periods.js';
import { NodeGroups } from '../nodes/node-groups.js';
import { NodesPanel } from '../nodes/nodes-panel.js';
import { Age, Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Labels, taintText } from '../parts/labels.js';
import { Empty, Notice } from '../parts/panel.js';
import { ClusterCards } from './cluster-cards.js';
import { Conditions, Events } from './conditions.js';
import { NodePools } from './node-pools.js';
import { PendingWork } from './pending-work.js';
import { Devices, Properties, ResourceTable } from './properties.js';
import { Reservations } from './reservations.js';
import { ZoneLoss } from './zone-loss.js';

type View = (props: { cluster: Cluster }) => JSX.Element;

/** In the order in which on-call needs them. */
const VIEWS = {
  overview: ({ cluster }) => (
    <>
      <PendingWork cluster={cluster} />
      <Reservations cluster={cluster} />
      <HistoryPanel
        subject={cluster.name}
        version={cluster}
        resources={[...gaugesOf([cluster]), 'pods', 'nodes']}
        ask={(since) => hub.getHistory(cluster.name, since)}
        toPeriods={({ items }, since, now) => periodsOf(items, since, now)}
      />
      <Events cluster={cluster} />
    </>
  ),
  nodes: ({ cluster }) => (
    <>
      <NodesPanel cluster={cluster} />
      <NodeGroups cluster={cluster} />
    </>
  ),
  headroom: ({ cluster }) => (
    <>
      <NodePools cluster={cluster} />
      <ZoneLoss cluster={cluster} />
    </>
  ),
  details: ({ cluster }) => (
    <>
      <ResourceTable cluster={cluster} />
      <Devices cluster={cluster} />
      <Conditions cluster={cluster} />
      <Properties cluster={cluster} />
    </>
  ),
} satisfies Record<string, View>;

const VIEW_NAMES = Object.keys(VIEWS) as (keyof typeof VIEWS)[];
/** A link with one of these and no `view` is to the nodes. */
const NODE_PARAMS = ['node', 'nodes', 'map', 'order', 'group-by'];

export function ClusterPage({ name, fleet }: { name: string; fleet: LiveFleet }): JSX.Element {
  const cluster = fleet.clusters?.find((each) => each.name === name);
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
        <Empty>{fleet.isSuperseded ? 'Loading…' : 'No cluster has this name.'}</Empty>
      </>
    );
  }

  const { status, tone } = healthOf(cluster);
  const age = figuresAge(cluster);
  const view = option('view', VIEW_NAMES, NODE_PARAMS.some(param) ? 'nodes' : 'overview');
  const Chosen: View = VIEWS[view];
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
      <Findings cluster={cluster} />
      <ClusterCards cluster={cluster} />
      {age ? (
        <>
          <nav class="tabs" aria-label="Views of the cluster">
            {VIEW_NAMES.map((each) => (
              <a
                key={each}
                href={clusterLink(name, { view: each })}
                aria-current={each === view ? 'page' : undefined}
              >
                {each}
              </a>
            ))}
            <a href={linkTo('/usage', { cluster: name })}>usage →</a>
          </nav>
          <Chosen cluster={cluster} />
        </>
      ) : (
        <>
          <Conditions cluster={cluster} />
          <Events cluster={cluster} />
          <Properties cluster={cluster} />
        </>
      )}
    </>
  );
}

function Findings({ cluster }: { cluster: Cluster }): JSX.Element {
  const { overcommitted, warnings = [], name } = cluster;
  const age = figuresAge(cluster);
  return (
    <>
      {healthOf(cluster).findings.map(({ status, tone, detail }) => (
        <Notice key={status} tone={tone}>
          <b>{status}.</b>{' '}
          {status === 'Stale' && age && (
            <>
              These figures are from <Age time={age.observationTime} />.{' '}
            </>
          )}
          {detail}
        </Notice>
      ))}
      {overcommitted && (
        <Notice tone="warn">
          <b>Overcommitted.</b> Pods request more than there is on {counted(overcommitted.nodeCount, 'node')}:{' '}
          {overcommitted.nodes.map((node, index) => (
            <>
              {index > 0 && ', '}
              <a href={clusterLink(name, { node: node.name })}>{node.name}</a>
            </>
          ))}
        </Notice>
      )}
      {warnings.map((warning, index) => (
        <Notice key={index} tone="warn">
          <b>Not counted in full:</b> {warning}
        </Notice>
      ))}
    </>
  );
}
