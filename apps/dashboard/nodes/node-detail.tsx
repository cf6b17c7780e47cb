import type { JSX } from 'preact';
import type { Cluster, ClusterNode } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { param } from '../data/route.js';
import { GAUGES, titleOf } from '../figures/gauges.js';
import { amountsText, counted, grouped, workloadName } from '../figures/words.js';
import { Badge } from '../parts/badge.js';
import { taintText } from '../parts/labels.js';
import { Meter } from '../parts/meter.js';
import { Notes } from '../parts/notes.js';
import { Awaited, Notice } from '../parts/panel.js';
import { closedBecause, isTainted, shareOn } from './node-room.js';

export function NodeStatus({ node }: { node: ClusterNode }): JSX.Element {
  const closed = closedBecause(node);
  if (closed) return <Badge tone="bad">{closed}</Badge>;
  if (node.virtual) return <Badge tone="plain">Virtual</Badge>;
  return isTainted(node) ? <Badge tone="warn">Tainted</Badge> : <Badge tone="good">Ready</Badge>;
}

interface NodeDetailProps {
  cluster: Cluster;
  name: string;
  /** Absent if no listed node has the name. */
  node?: ClusterNode;
  stale?: boolean;
  /** They take a request, which is not made for each node that the pointer passes. */
  withPods: boolean;
}

export function NodeDetail({ cluster, name, node, stale, withPods }: NodeDetailProps): JSX.Element {
  if (!node) {
    return (
      <section class="node-detail" aria-label="Node">
        <Notice tone="warn">
          <b>{name}</b>{' '}
          {param('nodes')
            ? 'is not among the nodes that match.'
            : 'is not in this cluster. It may have been removed.'}
        </Notice>
      </section>
    );
  }
  return (
    <section class="node-detail" aria-label="Node" tabIndex={0}>
      <h3>
        {name} <NodeStatus node={node} />
      </h3>
      <dl>
        {[...GAUGES, 'pods']
          .flatMap((resource) => shareOn(node, resource) ?? [])
          .map((share) => (
            <div key={share.resource}>
              <dt>{titleOf(share.resource)}</dt>
              <dd>
                <Meter usage={share} stale={stale} />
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
      {withPods && <PodsOnNode key={name} cluster={cluster} name={name} />}
    </section>
  );
}

function PodsOnNode({ cluster, name }: { cluster: Cluster; name: string }): JSX.Element {
  const answer = useAnswer({
    key: ['node', cluster.name, name],
    version: cluster.revision,
    ask: () => hub.getNode(cluster.name, name),
  });
  return (
    <Awaited answer={answer}>
      {({ pods }) => (
        <Notes
          reasons={pods.map(
            (each) => `${grouped(each.pods)} of ${workloadName(each)}: ${amountsText(each.requests)}`,
          )}
        />
      )}
    </Awaited>
  );
}
