import type { Placement } from '#contracts/placement.js';
import { labelTexts, listCell, NONE, observedCell } from './cells.js';
import { printCounted, reasonsCell, warnNotEvaluated } from './fit-notes.js';
import { type OutputFlags, printView } from './formats.js';
import { type Column, renderTable } from './table.js';
import { warn } from './terminal.js';

export async function printPlacement(placement: Placement, flags: OutputFlags): Promise<void> {
  const { selected, rejected, moves = [], reserved, warnings } = placement;
  const { output, headers } = flags;
  const columns: Column<Placement['selected'][number]>[] = [
    { header: 'CLUSTER', cell: ({ name }) => name },
    { header: 'SCORE', cell: ({ score }) => String(score) },
  ];
  for (const [header, field] of [
    ['COPIES', 'copies'],
    ['REPLICAS', 'replicas'],
    ['ON NEW NODES', 'onNewNodes'],
    ['FITS', 'fit'],
    ['COPIES FIT', 'fitCopies'],
  ] as const) {
    if (selected.some((each) => field in each))
      columns.push({ header, cell: (each) => each[field]?.toString() });
  }
  columns.push({ header: 'OBSERVED', cell: observedCell });
  if (selected.some(({ reservation }) => reservation?.selector)) {
    columns.push({ header: 'RESERVATION', cell: ({ reservation }) => reservation?.id ?? NONE });
  } else if (reserved) {
    columns.push({
      header: 'POD LABELS',
      cell: ({ reservation }) => listCell(labelTexts(reservation?.podLabels ?? {})),
    });
  }
  const nameOf = ({ name }: { name: string }): string => `cluster/${name}`;
  if (!output || output === 'wide') printCounted(placement.workload);
  await printView(
    { data: placement, items: selected, columns, nameOf, whenEmpty: 'No cluster is selected.' },
    flags,
  );
  warnings?.forEach(warn);
  for (const { name, tolerated } of selected) {
    if (tolerated)
      warn(`${name} keeps its replicas until ${tolerated.until}: ${tolerated.reasons.join('; ')}`);
  }
  if (output === 'csv') warnNotEvaluated(selected);
  if (output && output !== 'wide') return;

  // Without headers, a script could not tell these tables from the first.
  const podSets = selected.flatMap(({ name: cluster, reservation }) =>
    reservation?.podSets && !reservation.selector
      ? reservation.podSets.map((each) => ({ cluster, ...each }))
      : [],
  );
  if (podSets.length > 0 && headers) {
    const which: Column<(typeof podSets)[number]>[] = [
      { header: 'RESERVED IN', cell: ({ cluster }) => cluster },
      { header: 'POD SET', cell: ({ name }) => name },
      { header: 'REPLICAS', cell: ({ replicas }) => String(replicas) },
      { header: 'POD LABELS', cell: ({ podLabels }) => listCell(labelTexts(podLabels)) },
    ];
    console.log(['', ...renderTable(which, podSets)].join('\n'));
  }
  if (moves.length > 0 && headers) {
    const what: Column<(typeof moves)[number]>[] = [
      { header: 'MOVES FROM', cell: ({ from }) => from },
      moves[0]!.copies === undefined
        ? { header: 'REPLICAS', cell: ({ replicas }) => String(replicas) }
        : { header: 'COPIES', cell: ({ copies }) => String(copies) },
      { header: 'REASONS', cell: ({ reasons }) => reasonsCell(reasons, output === 'wide') },
    ];
    console.log(['', ...renderTable(what, moves)].join('\n'));
  }
  const terms = [...selected, ...(output === 'wide' ? rejected : [])].flatMap(({ name, scoreTerms = [] }) =>
    scoreTerms.map((each, index) => ({ name, number: index + 1, ...each })),
  );
  if (terms.length > 0 && headers) {
    const how: Column<(typeof terms)[number]>[] = [
      { header: 'SCORE OF', cell: ({ name }) => name },
      { header: 'TERM', cell: ({ number }) => String(number) },
      { header: 'EARNS', cell: ({ score, weight }) => `${score} of ${weight}` },
      { header: 'REASON', cell: ({ reason }) => reason },
    ];
    console.log(['', ...renderTable(how, terms)].join('\n'));
  }
  if (rejected.length > 0 && headers) {
    const why: Column<Placement['rejected'][number]>[] = [
      { header: 'REJECTED', cell: ({ name }) => name },
      { header: 'REASONS', cell: ({ reasons }) => reasonsCell(reasons, output === 'wide') },
    ];
    console.log(['', ...renderTable(why, rejected)].join('\n'));
  }
  warnNotEvaluated(selected);
}
