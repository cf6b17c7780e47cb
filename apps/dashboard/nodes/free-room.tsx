import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Cluster, ClusterNode } from '#contracts/cluster.js';
import { option, param, setParams } from '../data/route.js';
import { gaugesOf, titleOf } from '../figures/gauges.js';
import { amountText, counted, grouped } from '../figures/words.js';
import { Choice, Switch } from '../parts/controls.js';
import { Empty } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';
import { NodeDetail } from './node-detail.js';
import { NodeMap } from './node-map.js';
import { closedBecause, mapRoom, type Tile } from './node-room.js';

const ORDERS = ['room', 'name'];

interface FreeRoomProps {
  cluster: Cluster;
  /** Those to draw. The chosen node may be any of `all`. */
  nodes: ClusterNode[];
  all: ClusterNode[];
  stale?: boolean;
}

/** Tainted nodes come after the open ones, and the closed ones last. */
function byRoom(tiles: Tile[]): Tile[] {
  const roomiestFirst = sortedBy(tiles, ({ room }) => room, true);
  return sortedBy(roomiestFirst, ({ shade }) => ['tainted', 'closed'].indexOf(shade));
}

export function FreeRoom({ cluster, nodes, all, stale }: FreeRoomProps): JSX.Element {
  const offered = [...gaugesOf([cluster]), 'pods'];
  const [resource, order, tolerates] = [
    option('map', offered, 'cpu'),
    option('order', ORDERS, 'room'),
    !!param('tolerate'),
  ];
  const map = useMemo(() => mapRoom(nodes, resource, tolerates), [nodes, resource, tolerates]);
  const tiles = useMemo(
    () => (order === 'name' ? sortedBy(map.tiles, ({ node }) => node.name) : byRoom(map.tiles)),
    [map, order],
  );
  const [pointed, point] = useState<string>();
  const chosen = param('node');
  const name = pointed ?? chosen ?? (tiles[0]?.node ?? nodes[0]!).name;
  const current = tiles.findIndex(({ node }) => node.name === name);
  const text = (amount: bigint): string => amountText(resource, amount);
  const describe = ({ node, room, shade }: Tile): string =>
    `${node.name}: ${closedBecause(node) ?? `${text(room)} free${shade === 'tainted' ? ', tainted' : ''}`}`;

  return (
    <div class={stale ? 'room is-stale' : 'room'}>
      <div>
        <div class="toolbar">
          <Choice label="Resource" param="map" options={offered} value={resource} titleOf={titleOf} />
          <Choice label="Order" param="order" options={ORDERS} value={order} titleOf={(key) => `By ${key}`} />
          <Switch label="Tolerate taints" param="tolerate" />
        </div>
        {tiles.length === 0 ? (
          <Empty>None of these nodes offers this resource.</Empty>
        ) : (
          <>
            <p>
              {titleOf(resource)}: <b>{text(map.total)}</b> free over {counted(map.openCount, 'open node')},
              and at most <b>{text(map.largest)}</b> on any one.
              {map.tainted > 0n && ` Another ${text(map.tainted)} is behind taints, closed to ordinary pods.`}
            </p>
            <NodeMap
              tiles={tiles}
              current={current}
              captionOf={({ shade, room }) => (shade === 'closed' ? '×' : text(room))}
              currentText={tiles[current] ? describe(tiles[current]) : 'No node is chosen'}
              onPoint={point}
              onSelect={(node) => setParams({ node })}
            />
            <ul class="legend" aria-label="Nodes by free room">
              {map.legend.map(({ shade, title, count }) => (
                <li key={shade} class={`key ${shade}`}>
                  <b>{title}</b> <span class="muted">× {grouped(count)}</span>
                </li>
              ))}
            </ul>
          </>
        )}
      </div>
      <NodeDetail
        cluster={cluster}
        name={name}
        node={all.find((node) => node.name === name)}
        stale={stale}
        withPods={name === chosen}
      />
    </div>
  );
}
