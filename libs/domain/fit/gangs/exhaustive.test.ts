// The packer against a search of every order of binding. docs/gangs.md gives the figures that GANG_SEEDS prints.
import { expect, it } from 'vitest';
import { Dice } from '../../../../test/builders/dice.js';
import * as small from '../../../../test/builders/small-gangs.js';
import { contentsOf, prepared } from '../../../../test/builders/workloads.js';
import { fitWorkload, nodesForCopies } from '../copies.js';

const SEEDS = Number(process.env.GANG_SEEDS ?? 60);
/** The orders of more pods are too many to try. */
const MAX_PODS = 8;

function workloadOf(gang: small.SmallGang) {
  return {
    podSets: small.templatesOf(gang).map(({ template, count }) => prepared(template, count)),
    together: gang.inOneRack && [{ podSets: gang.inOneRack, within: { label: small.RACK } }],
  };
}

it.each([
  ['resources and selectors', {}],
  ['racks', { racks: 100 }],
  ['rules between pods', { rules: 50, racks: 20 }],
])('agrees with an exhaustive search on gangs with %s', { timeout: 1000 * SEEDS }, (theme, mix) => {
  const tally = { gangs: 0, withRoom: 0, lower: 0, unproven: 0, unassigned: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    const gang = small.randomGang(new Dice(seed), mix);
    const [contents, workload] = [contentsOf(small.nodesOf(gang)), workloadOf(gang)];
    const answer = fitWorkload(contents, workload, { include: ['assignment'] });
    const { copies = NaN, assignment, notEvaluated } = answer;
    const story = JSON.stringify({ seed, gang, answer });
    const podsIn = (many: number) => gang.podSets.map(({ count }) => count * many);
    const copiesIn = (binding: small.Binding) => small.copiesIn(gang, binding);

    if (podsIn(copies).reduce((a, b) => a + b) > MAX_PODS) continue;

    // If more copies can be bound, then so can exactly one more.
    const { reached } = small.everyOrder(gang, podsIn(copies + 1));
    const isLower = [...reached.values()].some((binding) => copiesIn(binding) === copies + 1);
    const isUnproven = notEvaluated.some((note) => note.includes('may hold more'));
    if (isLower) expect(isUnproven, story).toBe(true);

    const packing = nodesForCopies(contents, workload, copies, {}).nodes.map((counts) =>
      gang.nodes.map(({ name }) => new Map(counts).get(name) ?? 0),
    );
    expect([reached.has(packing.join()), copiesIn(packing)], story).toEqual([true, copies]);

    if (!answer.orderDependent && !gang.inOneRack)
      expect(new Set(small.everyOrder(gang, podsIn(copies)).ends.map(copiesIn)), story).toEqual(
        new Set([copies]),
      );
    if (assignment) {
      const terms = assignment.map(
        (each) => each.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms,
      );
      expect(new Set(small.everyOrder(gang, podsIn(1), terms).ends.map(copiesIn)), story).toEqual(
        new Set([1]),
      );
    } else if (copies > 0) expect(notEvaluated.join(), story).toContain('assignment is left out');

    tally.gangs++;
    tally.withRoom += Number(copies > 0 || isLower);
    tally.lower += Number(isLower);
    tally.unproven += Number(isUnproven);
    tally.unassigned += Number(copies > 0 && !assignment);
  }
  expect(tally.withRoom).toBeGreaterThan(SEEDS / 4);
  if (process.env.GANG_SEEDS) console.error(theme, tally);
});
