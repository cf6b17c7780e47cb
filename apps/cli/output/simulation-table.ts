import type { Scenario, Simulation } from '#contracts/simulation.js';
import { NONE, observedCell } from './cells.js';
import { reasonsCell } from './fit-notes.js';
import { poolsText } from './fit-table.js';
import { type Cell, type Column, renderTable } from './table.js';

type Row = Omit<Simulation['clusters'][number], 'scenarios'> & { scenario?: Scenario; isUnknown: boolean };

const podsIn = (some: readonly { pods: number }[]): number => some.reduce((sum, { pods }) => sum + pods, 0);

/** After scale-up, where that was asked for and is known. */
export function strandedIn(scenario: Scenario): number {
  return podsIn((scenario.withScaleUp ?? scenario).stranded);
}

/** One for each scenario, and one for each cluster that has none. */
export function scenarioRows({ clusters }: Simulation): Row[] {
  return clusters.flatMap(({ scenarios, ...cluster }): Row[] =>
    scenarios?.length
      ? scenarios.map((scenario) => ({ ...cluster, scenario, isUnknown: false }))
      : [{ ...cluster, isUnknown: !scenarios }],
  );
}

export function scenarioColumns(withScaleUp: boolean): Column<Row>[] {
  const of =
    (cell: (scenario: Scenario) => Cell | number) =>
    ({ scenario }: Row): Cell => {
      const value = scenario && cell(scenario);
      return typeof value === 'number' ? String(value) : value;
    };
  const afterScaleUp: Column<Row>[] = [
    {
      header: 'AFTER SCALE-UP',
      cell: of(({ withScaleUp: after }) => (after ? strandedCell(after) : 'unknown')),
    },
    { header: 'NEW NODES', cell: of(({ withScaleUp: after }) => after && (poolsText(after.pools) || NONE)) },
  ];
  return [
    { header: 'CLUSTER', cell: ({ name }) => name },
    { header: 'LOST', cell: of(({ lost }) => lost) },
    { header: 'NODES', cell: of(({ nodes }) => nodes) },
    { header: 'DISPLACED', cell: of(({ displaced }) => displaced) },
    { header: 'REBOUND', cell: of(({ rebound }) => rebound) },
    {
      header: 'STRANDED',
      cell: (row) => (row.isUnknown ? { text: 'unknown', colour: 'yellow' } : of(strandedCell)(row)),
    },
    ...(withScaleUp ? afterScaleUp : []),
    { header: 'OBSERVED', cell: observedCell },
    {
      header: 'NOTES',
      cell: notesCell,
      inCsv: [
        { header: 'NOTES', cell: notesCell },
        { header: 'STRANDED WORKLOADS', cell: of(strandedText) },
      ],
    },
  ];
}

/** Who is stranded and why, and the pods that nothing makes again. */
export function printLostPods(rows: readonly Row[], isWide: boolean): void {
  const entries = rows.flatMap(({ name, scenario }) => {
    if (!scenario) return [];
    const { lost, stranded, withoutController } = scenario;
    const bare = withoutController.map((each) => ({
      ...each,
      reasons: ['lost: no controller makes them again'],
    }));
    return [...stranded, ...bare].map((each) => ({ name, lost, ...each }));
  });
  if (entries.length === 0) return;
  const columns: Column<(typeof entries)[number]>[] = [
    { header: 'STRANDED IN', cell: ({ name }) => name },
    { header: 'LOST', cell: ({ lost }) => lost },
    { header: 'NAMESPACE', cell: ({ namespace }) => namespace },
    { header: 'WORKLOAD', cell: ({ workload }) => workload ?? NONE },
    { header: 'PODS', cell: ({ pods }) => String(pods) },
    { header: 'REASONS', cell: ({ reasons }) => reasonsCell(reasons, isWide) },
  ];
  console.log(['', ...renderTable(columns, entries)].join('\n'));
}

function strandedText({ stranded }: Scenario): string {
  return stranded
    .map(
      ({ namespace, workload = NONE, pods, reasons }) =>
        `${pods} of ${namespace}/${workload} (${reasons.join('; ')})`,
    )
    .join(', ');
}

function strandedCell({ stranded }: Pick<Scenario, 'stranded'>): Cell {
  return { text: String(podsIn(stranded)), colour: stranded.length > 0 ? 'red' : 'green' };
}

function notesCell({ scenario, reasons = [] }: Row): Cell {
  const bare = podsIn(scenario?.withoutController ?? []);
  const notes = [
    ...reasons,
    scenario?.orderDependent && 'depends on the order of binding',
    bare > 0 && `${bare} without a controller`,
  ];
  return notes.filter(Boolean).join('; ') || NONE;
}
