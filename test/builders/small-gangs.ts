// Seeded gangs on a few nodes, with a scheduler of their own that tries every order and every node.
import { matchesLabels } from '#domain/kubernetes/label-selector.js';
import type { Labels, NodeSelectorTerm } from '#domain/kubernetes/objects.js';
import type { Dice } from './dice.js';
import { node } from './objects.js';
import { template } from './workloads.js';

export const [HOST, RACK, GPU] = ['kubernetes.io/hostname', 'example.com/rack', 'nvidia.com/gpu'];

interface SmallNode {
  name: string;
  labels: Labels;
  room: Record<'cpu' | 'gpu', number>;
}

interface SmallPodSet {
  name: string;
  count: number;
  needs: SmallNode['room'];
  pool?: string;
  /** About the pod set of this name, or about the whole gang. */
  rule?: { kind: 'avoid' | 'seek' | 'spread'; key: string; target: string };
}

export interface SmallGang {
  nodes: SmallNode[];
  podSets: SmallPodSet[];
  /** The pod sets that each copy has in one rack. */
  inOneRack?: number[];
}

export function randomGang(dice: Dice, { rules = 0, racks = 0, fewestNodes = 2, mostNodes = 4 }): SmallGang {
  const nodes = dice.list(fewestNodes, mostNodes, (index) => ({
    name: `node-${index}`,
    labels: { [HOST]: `node-${index}`, [RACK]: dice.pick('r1', 'r2'), pool: dice.pick('a', 'a', 'b') },
    room: { cpu: dice.pick(6, 8, 10, 12), gpu: dice.pick(0, 2, 4, 8, 8) },
  }));
  const podSets = dice.list(2, 3, (index): SmallPodSet => {
    const rule = dice.maybe(rules, () => ({
      kind: dice.pick('avoid', 'avoid', 'seek', 'spread'),
      key: dice.pick(HOST, RACK),
      target: dice.pick(`set-${index}`, `set-${index}`, 'set-0', 'gang'),
    }));
    const needs = { cpu: dice.between(2, 6), gpu: dice.pick(0, 0, 0, 1, 2, 4, 8) };
    return {
      name: `set-${index}`,
      count: dice.pick(1, 1, 2, 3),
      needs,
      pool: dice.maybe(15, () => 'a'),
      rule,
    };
  });
  return { nodes, podSets, inOneRack: dice.maybe(racks, () => dice.pick([...podSets.keys()], [1])) };
}

export function nodesOf({ nodes }: SmallGang) {
  return nodes.map(({ name, labels, room }) =>
    node(name, { cpu: `${room.cpu}`, [GPU]: `${room.gpu}` }, { labels }),
  );
}

export function templatesOf({ podSets }: SmallGang) {
  return podSets.map(({ name, count, needs, pool, rule }) => {
    const matchLabels = rule?.target === 'gang' ? { app: 'gang' } : { role: rule?.target };
    const term = { topologyKey: rule?.key, labelSelector: { matchLabels } };
    const required = { requiredDuringSchedulingIgnoredDuringExecution: [term] };
    const specs = {
      avoid: { affinity: { podAntiAffinity: required } },
      seek: { affinity: { podAffinity: required } },
      spread: { topologySpreadConstraints: [{ ...term, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }] },
    };
    const spec = { ...(pool && { nodeSelector: { pool } }), ...(rule && specs[rule.kind]) };
    const requests = { cpu: needs.cpu, ...(needs.gpu > 0 && { [GPU]: needs.gpu }) };
    return { name, count, template: template(requests, spec, { labels: { app: 'gang', role: name } }) };
  });
}

/** How many pods of each pod set are on each node. */
export type Binding = number[][];

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/** Every binding that the scheduler can reach on its way to so many pods of each set, and those where it stops. */
export function everyOrder(gang: SmallGang, wanted: number[], affinities?: NodeSelectorTerm[][]) {
  const { nodes, podSets } = gang;
  const isAllowed = (set: number, { labels }: SmallNode, name: string) =>
    (!podSets[set]!.pool || labels.pool === podSets[set]!.pool) &&
    (affinities?.[set]!.some(
      ({ matchExpressions = [], matchFields = [] }) =>
        matchesLabels(matchExpressions, labels) && matchesLabels(matchFields, { 'metadata.name': name }),
    ) ??
      true);
  const allowed = podSets.map((_each, set) => nodes.map((each) => isAllowed(set, each, each.name)));
  const targets = ({ rule }: SmallPodSet, set: number) => ['gang', podSets[set]!.name].includes(rule!.target);

  function takes(binding: Binding, set: number, at: number) {
    const own = podSets[set]!;
    const isNear = (key: string, a: number, b: number) => nodes[a]!.labels[key] === nodes[b]!.labels[key];
    const count = (isSet: (set: number) => boolean, isNode: (node: number) => boolean) =>
      sum(binding.map((pods, other) => (isSet(other) ? sum(pods.filter((_pods, each) => isNode(each))) : 0)));
    const fits = (['cpu', 'gpu'] as const).every(
      (name) =>
        sum(podSets.map(({ needs }, each) => needs[name] * binding[each]![at]!)) + own.needs[name] <=
        nodes[at]!.room[name],
    );
    const isAvoided = podSets.some(
      (other, index) =>
        other.rule?.kind === 'avoid' &&
        targets(other, set) &&
        count(
          (each) => each === index,
          (each) => isNear(other.rule!.key, at, each),
        ) > 0,
    );
    if (!allowed[set]![at] || !fits || isAvoided) return false;
    if (!own.rule) return true;
    const { kind, key } = own.rule;
    const near = (place: number) =>
      count(
        (each) => targets(own, each),
        (each) => isNear(key, place, each) && (kind !== 'spread' || allowed[set]![each]!),
      );
    if (kind === 'avoid') return near(at) === 0;
    if (kind === 'seek')
      return near(at) > 0 || (targets(own, set) && nodes.every((_node, each) => near(each) === 0));
    const least = Math.min(...nodes.flatMap((_node, each) => (allowed[set]![each] ? [near(each)] : [])));
    return near(at) + Number(targets(own, set)) - least <= 1;
  }

  const start = podSets.map(() => nodes.map(() => 0));
  const reached = new Map([[start.join(), start]]);
  const ends: Binding[] = [];
  for (const binding of reached.values()) {
    const next = binding.flatMap((pods, set) =>
      sum(pods) < wanted[set]!
        ? [...pods.keys()]
            .filter((at) => takes(binding, set, at))
            .map((at) => binding.with(set, pods.with(at, pods[at]! + 1)))
        : [],
    );
    for (const each of next) reached.set(each.join(), each);
    if (next.length === 0) ends.push(binding);
  }
  return { reached, ends };
}

/** How many whole copies the binding is, or undefined if it has a part of one, or a copy in two racks. */
export function copiesIn({ nodes, podSets, inOneRack = [] }: SmallGang, binding: Binding) {
  const copiesOf = (sets: number[], rack?: string) => {
    const each = sets.map(
      (set) =>
        sum(binding[set]!.filter((_pods, at) => !rack || nodes[at]!.labels[RACK] === rack)) /
        podSets[set]!.count,
    );
    return each.every((copies) => Number.isInteger(copies) && copies === each[0])
      ? (each[0] ?? 0)
      : undefined;
  };
  const isWhole = ['r1', 'r2'].every((rack) => copiesOf(inOneRack, rack) !== undefined);
  return isWhole ? copiesOf([...podSets.keys()]) : undefined;
}
