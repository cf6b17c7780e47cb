import type { JSX } from 'preact';
import type { ClusterSelectors } from '#contracts/cluster-query.js';
import { NODE_COUNT } from '#domain/summary/properties.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import type { LiveFleet } from '../data/live-fleet.js';
import { useParam } from '../data/route.js';
import { counted } from '../figures/words.js';
import { Field } from '../parts/controls.js';
import { Empty, Notice, Panel } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';
import { Attention } from './attention.js';
import { ClusterTable } from './cluster-table.js';
import { JoinGuide } from './join-guide.js';
import { Totals } from './totals.js';

export function selectorsIn(params: URLSearchParams): ClusterSelectors {
  return {
    labelSelector: params.get('labels') || undefined,
    propertySelector: params.get('properties') || undefined,
  };
}

export function FleetPage({
  fleet,
  selectors,
}: {
  fleet: LiveFleet;
  selectors: ClusterSelectors;
}): JSX.Element {
  const search = useParam('name')?.trim().toLowerCase() ?? '';
  const { value: totals } = useAnswer(JSON.stringify(selectors), fleet.clusters, () =>
    hub.getFleet(selectors),
  );
  const isFiltered = Object.values(selectors).some(Boolean);
  if (fleet.clusters?.length === 0 && !isFiltered) return <JoinGuide />;

  const clusters = sortedBy(fleet.clusters ?? [], ({ name }) => name);
  const found = clusters.filter(({ name }) => name.includes(search));
  return (
    <>
      <div class="page-head">
        <h1>Fleet</h1>
        <div class="selectors" role="search" aria-label="Selectors">
          <Field label="Label selector" param="labels" example="env=prod,region in (a,b)" />
          <Field label="Property selector" param="properties" example={`${NODE_COUNT}>=10`} />
        </div>
      </div>
      {totals?.warnings?.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {!fleet.clusters && !fleet.refusal && !fleet.outage && <Empty>Loading…</Empty>}
      {clusters.length > 0 && <Totals totals={totals} clusters={clusters} />}
      <Attention clusters={clusters} />
      {fleet.clusters && (
        <Panel
          title="All clusters"
          note={`${counted(found.length, 'cluster')} · bars show requested of allocatable`}
          controls={<Field label="Name" param="name" example="Find a cluster" instant />}
        >
          {found.length > 0 ? (
            <ClusterTable clusters={found} />
          ) : (
            <Empty>
              No cluster matches. <a href="#/">Clear the filters</a>
            </Empty>
          )}
        </Panel>
      )}
    </>
  );
}
