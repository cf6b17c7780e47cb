import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { NODE_COUNT } from '#domain/summary/properties.js';
import { useCaller } from '../data/caller.js';
import { hub } from '../data/hub-client.js';
import { connection, type LiveFleet, selectorsInRoute } from '../data/live-fleet.js';
import { param } from '../data/route.js';
import { gaugesOf } from '../figures/gauges.js';
import { figuresAge } from '../figures/health.js';
import { counted, sentence } from '../figures/words.js';
import { HistoryPanel } from '../history/history-panel.js';
import { fleetPeriodsOf } from '../history/periods.js';
import { Field } from '../parts/controls.js';
import { Empty, Notice, Panel } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';
import { Attention } from './attention.js';
import { ClusterTable } from './cluster-table.js';
import { JoinGuide } from './join-guide.js';
import { Totals } from './totals.js';

/** The fleet's history changes by the minute, and is read for every cluster. */
const HISTORY_PAUSE_MS = 30_000;

export function FleetPage({ fleet }: { fleet: LiveFleet }): JSX.Element {
  const selectors = selectorsInRoute();
  const clusters = fleet.clusters && sortedBy(fleet.clusters, ({ name }) => name);
  const hasFigures = clusters?.some(figuresAge);
  const scope = useCaller()?.clusterSelector;
  if (scope && clusters?.length === 0 && !Object.values(selectors).some(Boolean))
    return <Empty>No cluster is in your scope.</Empty>;
  if (clusters && !hasFigures && !scope && !fleet.isSuperseded && !Object.values(selectors).some(Boolean)) {
    return (
      <>
        <JoinGuide clusters={clusters} />
        {clusters.length > 0 && <AllClusters clusters={clusters} />}
      </>
    );
  }

  return (
    <>
      <div class="page-head">
        <h1>Fleet</h1>
        <div class="selectors" role="search" aria-label="Selectors">
          <Field label="Label selector" param="labels" example="env=prod,region in (a,b)" />
          <Field label="Property selector" param="properties" example={`${NODE_COUNT}>=10`} />
        </div>
      </div>
      {fleet.refusal && <Notice tone="bad">{sentence(fleet.refusal)}</Notice>}
      {!clusters && !fleet.refusal && connection.value !== 'Offline' && <Empty>Loading…</Empty>}
      {clusters && (
        <div class="stack" aria-busy={fleet.isSuperseded}>
          <Totals clusters={fleet.clusters!} selectors={selectors} />
          <Attention clusters={clusters} />
          {hasFigures && (
            <HistoryPanel
              subject={selectors}
              version={fleet.clusters}
              leastPauseMs={HISTORY_PAUSE_MS}
              resources={gaugesOf(clusters)}
              ask={(since) => hub.getFleetHistory({ ...selectors, since })}
              toPeriods={fleetPeriodsOf}
            />
          )}
          <AllClusters clusters={clusters} />
        </div>
      )}
    </>
  );
}

function AllClusters({ clusters }: { clusters: Cluster[] }): JSX.Element {
  const search = param('name')?.trim().toLowerCase() ?? '';
  const found = clusters.filter(({ name }) => name.includes(search));
  return (
    <Panel
      title="All clusters"
      note={`${counted(found.length, 'cluster')} · bars show requested of allocatable`}
      controls={
        <>
          <a href="#/join">Join a cluster</a>
          <Field label="Name" param="name" example="Find a cluster" instant />
        </>
      }
    >
      {found.length > 0 ? (
        <ClusterTable clusters={found} />
      ) : (
        <Empty>
          No cluster matches. <a href="#/">Clear the filters</a>
        </Empty>
      )}
    </Panel>
  );
}
