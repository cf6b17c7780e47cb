import fc from 'fast-check';
import { expect, it } from 'vitest';
import { snapshotSchema } from '#contracts/snapshot.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { MemoryCluster } from '../../../test/builders/replicas.js';
import { recordedCase } from '../../../test/support/recorded-cases.js';
import { unpackedText } from '../../../test/builders/replicas.js';
import { prepareSnapshot } from './arrival.js';

function places(value: unknown): [holder: Record<string, unknown>, key: string][] {
  if (value === null || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    [value as Record<string, unknown>, key],
    ...places(inner),
  ]);
}

it('lets through no damaged snapshot that a worker cannot summarise', async () => {
  const { nodes, pods } = recordedCase('mixed-20');
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('1e64', '-1', '__proto__', 1e300, [], {}, null),
  );
  const outcomes = new Set<string>();

  const property = fc.asyncProperty(
    fc.nat(100),
    fc.array(fc.tuple(fc.nat(10_000), junk), { maxLength: 4 }),
    async (first, damage) => {
      const body = structuredClone({
        nodes: { items: nodes.items.slice(0, 2) },
        pods: { items: pods.items.slice(first, first + 2) },
      });
      for (const [index, value] of damage) {
        const all = places(body);
        const [holder, key] = all[index % all.length]!;
        holder[key] = structuredClone(value);
      }
      const parsed = snapshotSchema.safeParse(body);
      if (!parsed.success) return void outcomes.add('refused');

      const cluster = new MemoryCluster();
      try {
        cluster.push(body);
      } catch (error) {
        return void expect(error).toBeInstanceOf(InvalidInput);
      }
      if (!cluster.inbox) return;
      const { resources, nodeCounts } = await cluster.summarise();
      expect(JSON.stringify({ resources, nodeCounts })).not.toMatch(/NaN|"-\d|undefined/);
      outcomes.add('summarised');
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 1000 });
  expect([...outcomes].sort()).toEqual(['refused', 'summarised']);
});

const prepare = (body: object) => prepareSnapshot(snapshotSchema.parse(body));

it('passes on the capabilities that it knows, and takes anything in their place', () => {
  const capabilitiesOf = (capabilities: unknown) => prepare({ capabilities }).arrival.capabilities;
  expect(capabilitiesOf(['podOwner', 'fromTheFuture'])).toEqual(['podOwner']);
  expect([undefined, null, 'all', [1]].map(capabilitiesOf)).toEqual([[], [], [], []]);
});

it.each<[string, object, object?]>([
  ['priority', { priority: 'high' }],
  ['nodeSelector', { nodeSelector: ['a'] }],
  ['tolerations', { tolerations: [null] }],
  ['nodeAffinity', { affinity: { nodeAffinity: 'x' } }],
  ['podAffinity', { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{}] } } }],
  ['topologySpreadConstraints', { topologySpreadConstraints: [{ topologyKey: 'zone' }] }],
  ['ownerReferences', {}, { ownerReferences: [{ controller: true }] }],
])('counts a pod whose %s cannot be read, and says so', (field, spec, metadata) => {
  const withPod = (pod: object) => prepare({ pods: { items: [pod] } });
  const plain = { nodeName: 'a', overhead: { cpu: '1' } };
  const { arrival, ...stored } = withPod({ metadata, spec: { ...plain, ...spec } });
  expect(arrival.sections.pods).toHaveProperty('warnings', [
    `a pod in namespace default on node a was cut down (${field}: left out, since it is not valid)`,
  ]);
  expect(withPod({ spec: plain })).toMatchObject(stored);
});

it("bounds the sender's warnings and its own", () => {
  const items = Array(50).fill({ spec: { priority: 'high' } });
  const prepared = prepare({ warnings: Array(50).fill('x'.repeat(5000)), pods: { items } });
  const { warnings = [], sections } = prepared.arrival;
  expect([warnings.length, warnings[0]!.length]).toEqual([20, 1024]);
  expect(sections.pods).toHaveProperty('warnings.19', 'and 31 more objects were cut down');
  expect(structuredClone(prepared).arrival).toEqual(prepared.arrival);
});

it('keeps the commonest resources of nodes that list too many different ones', async () => {
  const items = Array.from({ length: 40 }, (_, node) => {
    const own = Array.from({ length: 1000 }, (_, index) => [`a.example/r${node}-${index}`, '1']);
    const rest = { 'z.example/shared': '1', ...(node === 39 && { 'nvidia.com/gpu': '8' }) };
    return {
      metadata: { name: `n${node}` },
      status: { allocatable: { ...Object.fromEntries(own), ...rest } },
    };
  });
  const { arrival, deltas } = prepare({ nodes: { items } });
  const names = new Set((await unpackedText(deltas.get('nodes')!)).match(/[\w.]+\/[\w-]+/g));
  expect([names.size, names.has('z.example/shared'), names.has('nvidia.com/gpu')]).toEqual([
    1024,
    true,
    true,
  ]);
  expect(arrival.sections.nodes).toHaveProperty('warnings', [
    expect.stringMatching(/40002 different resources.* of Node n1 /),
  ]);
});
