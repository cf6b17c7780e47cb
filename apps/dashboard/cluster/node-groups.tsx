import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { CountedGroup } from '#contracts/node-group.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { useParam } from '../data/route.js';
import { titleOf, usageOf } from '../figures/gauges.js';
import { Observed } from '../parts/age.js';
import { Field } from '../parts/controls.js';
import { Absent, Meter } from '../parts/meter.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

const ZONE = 'topology.kubernetes.io/zone';
const WELL_KNOWN_LABELS = [ZONE, 'node.kubernetes.io/instance-type', 'kubernetes.io/arch'];

export function NodeGroups({ cluster, resources }: { cluster: Cluster; resources: string[] }): JSX.Element {
  const chosen = useParam('group-by');
  const answer = useAnswer(chosen ?? '', cluster, async () => {
    const groups = await hub.countNodeGroups(cluster.name, { groupBy: chosen });
    if (chosen || groups.items.length > 0) return { ...groups, groupBy: chosen };
    return { ...(await hub.countNodeGroups(cluster.name, { groupBy: ZONE })), groupBy: ZONE };
  });
  const { groupBy, stale } = answer.value ?? {};

  const columns: Column<CountedGroup>[] = [
    {
      title: 'Group',
      cell: ({ name, tier, error }) => (
        <>
          <b>{name}</b> {tier !== undefined && <span class="muted">tier {tier}</span>}
          {error && <p class="stale-text">{error}</p>}
        </>
      ),
      sortKey: ({ name }) => name,
    },
    {
      title: 'Ready nodes',
      class: 'number',
      cell: ({ nodeCount, readyNodeCount }) =>
        nodeCount === undefined ? <Absent meaning="not counted" /> : `${readyNodeCount} of ${nodeCount}`,
      sortKey: ({ readyNodeCount }) => readyNodeCount,
      largestFirst: true,
    },
    ...resources.map((resource): Column<CountedGroup> => ({
      title: titleOf(resource),
      class: 'gauge wide',
      cell: (group) => (
        <Meter usage={usageOf(group.resources, resource)} stale={stale} observed={!!group.resources} />
      ),
      sortKey: (group) => usageOf(group.resources, resource)?.percent,
      largestFirst: true,
    })),
  ];

  return (
    <Panel
      title="Node groups"
      note={
        <>
          {groupBy && `by ${groupBy} `}
          {stale && <Observed age={answer.value} />}
        </>
      }
      controls={
        <Field
          label="Group by"
          param="group-by"
          example="Group by a node label"
          suggestions={WELL_KNOWN_LABELS}
        />
      }
    >
      <Awaited answer={answer}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              label="Node groups"
              prefix="groups-"
              columns={columns}
              rows={items}
              keyOf={({ name }) => name}
              pageSize={10}
            />
          ) : (
            <Empty>
              No node has this label. Group by another, or define groups with <code>fleetgauge apply -f</code>
              .
            </Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
