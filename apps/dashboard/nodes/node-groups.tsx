import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { CountedGroup, CountedGroupList } from '#contracts/node-group.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { param } from '../data/route.js';
import { gaugesOf, usageOf } from '../figures/gauges.js';
import { Observed } from '../parts/age.js';
import { Field } from '../parts/controls.js';
import { NODE_LABELS, ZONE } from '../parts/labels.js';
import { Absent, meterColumn } from '../parts/meter.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

/** The groups that are defined and have nodes here, or else the zones. */
async function groupsIn(cluster: string, groupBy?: string): Promise<CountedGroupList & { groupBy?: string }> {
  const asked = await hub.countNodeGroups(cluster, { groupBy });
  if (groupBy) return { ...asked, groupBy };
  // The hub's groups are listed for every cluster.
  const items = asked.items.filter(({ source, nodeCount }) => source !== 'hub' || nodeCount !== 0);
  if (items.length > 0) return { ...asked, items };
  const zones = await hub.countNodeGroups(cluster, { groupBy: ZONE });
  return { ...zones, groupBy: ZONE, warnings: [...(asked.warnings ?? []), ...(zones.warnings ?? [])] };
}

export function NodeGroups({ cluster }: { cluster: Cluster }): JSX.Element {
  const chosen = param('group-by');
  const answer = useAnswer({
    key: ['node groups', cluster.name, chosen],
    version: cluster,
    ask: () => groupsIn(cluster.name, chosen),
  });
  const { groupBy, stale } = answer.value ?? {};

  const columns: Column<CountedGroup>[] = [
    {
      title: 'Group',
      class: 'subject',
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
    ...gaugesOf([cluster]).map((resource) =>
      meterColumn(resource, ({ resources }: CountedGroup) => ({
        usage: usageOf(resources, resource),
        stale,
        observed: !!resources,
      })),
    ),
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
        <Field label="Group by" param="group-by" example="Group by a node label" suggestions={NODE_LABELS} />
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
            <Empty>The cluster has no nodes to group.</Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
