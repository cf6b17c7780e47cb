import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { useCaller } from '../data/caller.js';
import { hub } from '../data/hub-client.js';
import { option, param } from '../data/route.js';
import { counted } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Choice, Field } from '../parts/controls.js';
import { NODE_LABELS } from '../parts/labels.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { downloadUsage } from './download.js';
import { UsageTable } from './usage-table.js';

const MAX_KEYS = 10_000;

/** By the API's `by`. The first of a grouping's labels is its default. */
const GROUPINGS: Record<string, { title: string; labels?: string[] }> = {
  namespace: { title: 'Namespace' },
  label: {
    title: 'Pod label',
    labels: ['team', 'app', 'app.kubernetes.io/name', 'app.kubernetes.io/part-of'],
  },
  'node-label': { title: 'Node label', labels: NODE_LABELS },
  priority: { title: 'Priority' },
};

export function UsagePage({ clusters }: { clusters?: Cluster[] }): JSX.Element {
  const grouping = option('by', Object.keys(GROUPINGS), 'namespace');
  const { title, labels } = GROUPINGS[grouping]!;
  const label = labels && (param(grouping) ?? labels[0]!);
  const query = {
    by: label ? `${grouping}:${label}` : grouping,
    labelSelector: param('labels'),
    clusters: param('cluster'),
    limit: MAX_KEYS,
  };
  const answer = useAnswer({
    key: ['usage', query],
    version: clusters,
    leastPauseMs: 2000,
    ask: async () => ({ ...(await hub.getUsage(query)), keyTitle: label ?? title }),
  });
  const { value } = answer;
  const isConfined = useCaller()?.namespaces !== undefined;
  return (
    <>
      <div class="page-head">
        <div>
          <h1>Usage</h1>
          <p class="muted">Who holds what: the requests of pods, summed over clusters.</p>
        </div>
        <div class="selectors" role="search" aria-label="Selectors">
          <Field label="Cluster label selector" param="labels" example="All clusters" />
          <Field
            label="Cluster"
            param="cluster"
            example="All clusters"
            suggestions={clusters?.map(({ name }) => name)}
          />
        </div>
      </div>
      <Panel
        title="Requests"
        note={
          value && (
            <>
              {counted(value.clusterCount, 'cluster')} · oldest figures: <Observed age={value} />
            </>
          )
        }
        controls={
          <>
            {labels && (
              <Field
                key={grouping}
                label="Label key"
                param={grouping}
                example={labels[0]!}
                suggestions={labels}
              />
            )}
            <Choice
              label="Group by"
              param="by"
              options={Object.keys(GROUPINGS)}
              value={grouping}
              titleOf={(each) => GROUPINGS[each]!.title}
            />
            <button
              type="button"
              disabled={!value || answer.isSuperseded}
              onClick={() => void downloadUsage(value!, value!.keyTitle)}
            >
              Download CSV
            </button>
          </>
        }
      >
        <Awaited answer={answer}>
          {({ items, keyTitle, clusterCount, unobservedClusterCount }) =>
            items.length > 0 ? (
              <UsageTable items={items} keyTitle={keyTitle} whole={isConfined ? 'yours' : 'all'} />
            ) : (
              <Empty>
                {clusterCount === unobservedClusterCount
                  ? 'No selected cluster has figures.'
                  : `Nothing is requested in ${isConfined ? 'your namespaces of ' : ''}the clusters that have figures.`}
              </Empty>
            )
          }
        </Awaited>
      </Panel>
    </>
  );
}
