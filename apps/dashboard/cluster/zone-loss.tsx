import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { Scenario } from '#contracts/simulation.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { param } from '../data/route.js';
import { addedNodesText, counted, grouped, podsIn, workloadName } from '../figures/words.js';
import { StaleNote } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Field } from '../parts/controls.js';
import { NODE_LABELS, ZONE } from '../parts/labels.js';
import { Notes, notEvaluatedText } from '../parts/notes.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

/** A simulation takes the hub seconds on a large cluster. */
const PAUSE_MS = 10_000;

function strandedBadge({ stranded }: Pick<Scenario, 'stranded'>): JSX.Element {
  return stranded.length > 0 ? (
    <Badge tone="bad">{counted(podsIn(stranded), 'pod')}</Badge>
  ) : (
    <Badge tone="good">None</Badge>
  );
}

function whoCell(scenario: Scenario): JSX.Element {
  const { stranded, withoutController, withScaleUp } = scenario;
  const bare = podsIn(withoutController);
  return (
    <Notes
      reasons={stranded.map((each) =>
        [`${grouped(each.pods)} of ${workloadName(each)}`, each.reasons.join('; ')]
          .filter(Boolean)
          .join(': '),
      )}
      caveats={[
        ...(bare > 0 ? [`Lost, since no controller makes them again: ${counted(bare, 'pod')}`] : []),
        ...(withScaleUp?.unknownPools
          ? [`These pools may add more: ${withScaleUp.unknownPools.join(', ')}`]
          : []),
        ...scenario.notEvaluated.map(notEvaluatedText),
      ]}
    />
  );
}

const COLUMNS: Column<Scenario>[] = [
  {
    title: 'Lost',
    class: 'subject',
    cell: ({ lost, nodes, displaced }) => (
      <>
        <b>{lost.replace(/^.*=/, '') || lost}</b>
        <span class="subline">
          {counted(nodes, 'node')}, {counted(displaced, 'pod')} to move
        </span>
      </>
    ),
    sortKey: ({ lost }) => lost,
  },
  { title: 'Stranded', cell: strandedBadge, sortKey: ({ stranded }) => podsIn(stranded), largestFirst: true },
  {
    title: 'After scale-up',
    class: 'whole',
    cell: ({ withScaleUp }) =>
      withScaleUp ? (
        <>
          {strandedBadge(withScaleUp)}
          {withScaleUp.pools.length > 0 && (
            <span class="subline">adding {addedNodesText(withScaleUp.pools)}</span>
          )}
        </>
      ) : (
        <span class="muted">unknown</span>
      ),
  },
  { title: 'Who, and why', class: 'prose', cell: whoCell },
];

export function ZoneLoss({ cluster }: { cluster: Cluster }): JSX.Element {
  const each = param('lose') ?? ZONE;
  const answer = useAnswer({
    key: ['simulation', cluster.name, each],
    version: cluster.revision,
    leastPauseMs: PAUSE_MS,
    ask: () => hub.simulate({ clusters: [cluster.name], lose: { each }, include: ['scaleUp'] }),
  });
  return (
    <Panel
      title="If nodes are lost"
      note={
        <>
          each {each === ZONE ? 'zone' : each} in turn <StaleNote cluster={cluster} />
        </>
      }
      controls={
        <Field label="Lose each" param="lose" example="Another node label" suggestions={NODE_LABELS} />
      }
    >
      <Awaited
        answer={{
          ...answer,
          error: answer.error?.replace(/^lose\.each: /, '').replace(' of the selected clusters', ' here'),
        }}
      >
        {({ clusters: [{ scenarios = [], reasons = [] } = {}] }) =>
          scenarios.length > 0 ? (
            <Table
              label="Losses"
              prefix="losses-"
              columns={COLUMNS}
              rows={scenarios}
              keyOf={({ lost }) => lost}
              defaultSort="-stranded"
              pageSize={10}
            />
          ) : (
            <Empty>There is no answer: {reasons.join('; ')}</Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
