import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Cluster, ClusterNode } from '#contracts/cluster.js';
import { percentage } from '#domain/kubernetes/readable.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { setParams, useOption, useParam } from '../data/route.js';
import { GAUGES, titleOf, usageOf } from '../figures/gauges.js';
import { figuresAge } from '../figures/health.js';
import { amountText, counted, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Choice, Field } from '../parts/controls.js';
import { taintText } from '../parts/labels.js';
import { Meter } from '../parts/meter.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';
import { NodeMap } from './node-map.js';
import { amountIn, closedBecause, mapRoom } from './node-room.js';

const RESOURCES = [...GAUGES, 'pods'];
const ORDERS = ['room', 'name'];

export function NodesPanel({ cluster }: { cluster: Cluster }): JSX.Element {
  const offered = RESOURCES.filter((resource) => usageOf(cluster.resources, resource));
  const resource = useOption('map', offered, 'cpu');
  const order = useOption('order', ORDERS, 'room');
  const labelSelector = useParam('nodes');
  const answer = useAnswer(labelSelector ?? '', cluster.revision, () =>
    hub.listNodes(cluster.name, { labelSelector }),
  );
  const age = figuresAge(cluster);
  return (
    <Panel
      title="Free room by node"
      note={age?.stale && <Observed age={age} />}
      controls={
        <>
          <Field label="Node selector" param="nodes" example="Node label selector" />
          <Choice label="Resource" param="map" options={offered} value={resource} titleOf={titleOf} />
          <Choice label="Order" param="order" options={ORDERS} value={order} titleOf={(key) => `By ${key}`} />
        </>
      }
    >
      <Awaited answer={answer}>
        {({ items }) => <Room nodes={items} resource={resource} order={order} stale={age?.stale} />}
      </Awaited>
    </Panel>
  );
}

function Room(props: {
  nodes: ClusterNode[];
  resource: string;
  order: string;
  stale?: boolean;
}): JSX.Element {
  const { nodes, resource, order, stale } = props;
  const {
    tiles: byName,
    legend,
    total,
    largest,
  } = useMemo(() => mapRoom(nodes, resource), [nodes, resource]);
  const tiles = useMemo(
    () =>
      order === 'name'
        ? sortedBy(byName, ({ node }) => node.name)
        : sortedBy(byName, ({ room, shade }) => (shade === 'closed' ? undefined : room), true),
    [byName, order],
  );
  const [pointed, point] = useState<string>();
  const selected = useParam('node');
  const current = Math.max(
    0,
    tiles.findIndex(({ node }) => node.name === (pointed ?? selected)),
  );
  const tile = tiles[current];
  if (!tile) return <Empty>No node here offers this resource.</Empty>;

  return (
    <div class={stale ? 'room is-stale' : 'room'}>
      <div>
        <p>
          {titleOf(resource)}: <b>{amountText(resource, total)}</b> schedulable over{' '}
          {counted(tiles.length, 'node')}, and at most <b>{amountText(resource, largest)}</b> on any one.
        </p>
        <NodeMap
          tiles={tiles}
          current={current}
          captionOf={({ shade, room }) => (shade === 'closed' ? '×' : amountText(resource, room))}
          currentText={`${tile.node.name}: ${closedBecause(tile.node) ?? `${amountText(resource, tile.room)} free`}`}
          onPoint={point}
          onSelect={(node) => setParams({ node })}
        />
        <ul class="legend" aria-label="Nodes by free room">
          {legend.map(({ shade, title, count }) => (
            <li key={shade} class={`key ${shade}`}>
              <b>{title}</b> <span class="muted">× {grouped(count)}</span>
            </li>
          ))}
        </ul>
      </div>
      <NodeDetail node={tile.node} stale={stale} />
    </div>
  );
}

function NodeDetail({ node, stale }: { node: ClusterNode; stale?: boolean }): JSX.Element {
  const closed = closedBecause(node);
  const usages = RESOURCES.map((resource) => {
    const allocatable = amountIn(node.allocatable, resource);
    const requested = amountIn(node.requested, resource);
    return { resource, allocatable, requested, percent: percentage(requested, allocatable) };
  }).filter(({ allocatable }) => allocatable > 0n);
  return (
    <section class="node-detail" aria-label="Node">
      <h3>
        {node.name} {closed && <Badge tone="bad">{closed}</Badge>}
      </h3>
      <dl>
        {usages.map((usage) => (
          <div key={usage.resource}>
            <dt>{titleOf(usage.resource)}</dt>
            <dd>
              <Meter usage={usage} stale={stale} observed />
            </dd>
          </div>
        ))}
      </dl>
      {node.taints.map(taintText).map((taint) => (
        <p key={taint} class="muted">
          <b>taint</b> {taint}
        </p>
      ))}
      <details>
        <summary>{counted(Object.keys(node.labels).length, 'label')}</summary>
        {Object.entries(node.labels).map(([key, value]) => (
          <p key={key} class="muted">
            {key}={value}
          </p>
        ))}
      </details>
    </section>
  );
}
