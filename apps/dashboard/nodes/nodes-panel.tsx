import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Cluster, NodeList } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { param, setParams } from '../data/route.js';
import { figuresAge } from '../figures/health.js';
import { counted } from '../figures/words.js';
import { StaleNote } from '../parts/age.js';
import { Field } from '../parts/controls.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { FreeRoom } from './free-room.js';
import { NodeTable } from './node-table.js';

const PAGE = 'nodes-page';

export function NodesPanel({ cluster }: { cluster: Cluster }): JSX.Element {
  const labelSelector = param('nodes');
  const answer = useAnswer({
    key: ['nodes', cluster.name, labelSelector],
    version: [cluster.revision, cluster.resources.pods?.reserved].join(),
    ask: () => hub.listNodes(cluster.name, { labelSelector }),
  });
  return (
    <Panel
      title="Free room by node"
      note={
        <>
          {answer.value && counted(answer.value.items.length, 'node')} <StaleNote cluster={cluster} />
        </>
      }
      controls={
        <>
          <Field label="Node name" param="node-name" example="Find a node by name" pageParam={PAGE} instant />
          <Field label="Node selector" param="nodes" example="Node label selector" pageParam={PAGE} />
        </>
      }
    >
      <Awaited answer={answer}>{(list) => <Nodes cluster={cluster} list={list} />}</Awaited>
    </Panel>
  );
}

function Nodes({ cluster, list }: { cluster: Cluster; list: NodeList }): JSX.Element {
  const [selector, search] = [param('nodes'), param('node-name')?.trim().toLowerCase() ?? ''];
  const found = useMemo(() => list.items.filter(({ name }) => name.includes(search)), [list, search]);
  if (list.items.length === 0 && selector) {
    return (
      <Empty>
        No node’s labels match this selector.{' '}
        <button type="button" onClick={() => setParams({ nodes: undefined, 'node-name': selector })}>
          Find it as a name
        </button>
      </Empty>
    );
  }
  if (found.length === 0)
    return <Empty>{search ? 'No node has such a name.' : 'The cluster has no nodes.'}</Empty>;
  const stale = figuresAge(cluster)?.stale;
  return (
    <>
      <FreeRoom cluster={cluster} nodes={found} all={list.items} stale={stale} />
      <NodeTable cluster={cluster} nodes={found} stale={stale} />
    </>
  );
}
