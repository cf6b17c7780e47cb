import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Node } from '#domain/kubernetes/objects.js';
import { canonicalJson, sortedEntries } from '#domain/ordering.js';
import { groupPods, type IdenticalPods } from '#domain/snapshot/identical-pods.js';
import { mergeDeltas } from '../../test/builders/merged-deltas.js';
import { trimNode } from '#domain/kubernetes/trim.js';
import type { StoredPod } from '#kube/core-messages.js';
import { node, pod } from '../../test/builders/objects.js';
import { ObjectStore } from './object-store.js';
import { PodStore } from './pod-store.js';
import type { Report, SectionStore } from './section-store.js';

const named = (name: string, nodeName?: string, cpu = '1', phase = 'Running'): StoredPod => ({
  ...pod(nodeName, { cpu }, { status: { phase } }),
  metadata: { name, namespace: 'default' },
});

const parsed = <Item>(texts: Iterable<string>) => Array.from(texts, (text) => JSON.parse(text) as Item);
const wholeOf = (store: PodStore) =>
  parsed<IdenticalPods>((store.report().section as { itemTexts: Iterable<string> }).itemTexts);

/** Pushes are started, then lost before or after the hub has stored them, or answered, while objects change. */
function expectHubToFollow<Source extends { metadata: { name: string } }, Item extends Node | IdenticalPods>(
  objects: fc.Arbitrary<Source>,
  newStore: () => SectionStore<Source, Item>,
  itemsOf: (objects: Source[]) => Item[],
  spell: (item: Item) => string,
) {
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.tuple(fc.constantFrom('put', 'put', 'delete'), objects) },
    fc.tuple(fc.constantFrom('send', 'send', 'answer', 'answer', 'lose the answer', 'lose the push')),
  );
  const content = (items: Item[]) => items.map(spell).sort();
  fc.assert(
    fc.property(fc.array(step, { maxLength: 120, size: 'max' }), (steps) => {
      const store = newStore();
      const cluster = new Map<string, Source>();
      let stored: { digest?: string; items: Item[] } = { items: [] };
      let sent: (Report<Item> & { truth: string[] }) | undefined;

      for (const [action, object] of steps) {
        if (action === 'put') {
          store.put(object);
          cluster.set(object.metadata.name, object);
        } else if (action === 'delete') {
          store.delete(object);
          cluster.delete(object.metadata.name);
        } else if (action === 'send') {
          sent ??= { ...store.report(), truth: content(itemsOf([...cluster.values()])) };
        } else if (sent) {
          const { section, acknowledge, truth } = sent;
          sent = undefined;
          if (action === 'lose the push' || 'error' in section) continue;
          if ('itemTexts' in section) {
            stored = { ...section, items: parsed(section.itemTexts) };
          } else if ('base' in section && section.base === stored.digest) {
            const change = { items: section.changed, removed: section.removed };
            stored = { digest: section.digest, items: mergeDeltas([stored, change]) };
          } else if (section.digest !== stored.digest) {
            store.startOver();
            continue;
          }
          expect(content(stored.items)).toEqual(truth);
          if (action === 'answer') acknowledge?.();
        }
      }
    }),
    { seed: 7, numRuns: 300 },
  );
}

describe('section stores', () => {
  const names = fc.constantFrom('a', 'b', 'c', 'd', 'e');
  const amounts = fc.constantFrom('1', '2', '3');

  it("keep the hub's pods equal to the cluster's, whichever pushes and answers are lost", () => {
    const nodeNames = fc.constantFrom('n1', 'n2', undefined);
    const phases = fc.constantFrom('Running', 'Running', 'Pending', 'Succeeded');
    expectHubToFollow(
      fc.tuple(names, nodeNames, amounts, phases).map((parts) => named(...parts)),
      () => new PodStore(),
      groupPods,
      (group) => canonicalJson({ ...group, id: undefined, counts: sortedEntries(group.counts) }),
    );
  });

  it("keep the hub's nodes equal to the cluster's, whichever pushes and answers are lost", () => {
    expectHubToFollow(
      fc.tuple(names, amounts).map(([name, cpu]) => node(name, { cpu })),
      () => new ObjectStore('nodes'),
      (nodes) => nodes.map(trimNode),
      canonicalJson,
    );
  });

  it('report only the nodes whose count changed', () => {
    const store = new PodStore();
    for (const name of ['a', 'b', 'c']) store.put(named(name, `node-${name}`));
    store.report().acknowledge!();
    store.delete(named('b'));
    expect(store.report().section).toMatchObject({ changed: [{ counts: [['node-b', 0]] }], removed: [] });
  });

  it('see no change in an update that leaves scheduling as it was', () => {
    const store = new PodStore();
    store.put(named('a', 'n1', '1', 'Pending'));
    store.report().acknowledge!();
    expect(store.put(named('a', 'n1', '1', 'Running'))).toBe(false);
    expect(Object.keys(store.report().section)).toEqual(['digest']);
  });

  it('never share a digest with another store', () => {
    const digests = [new PodStore(), new PodStore()].map(
      (store) => (store.report().section as { digest: string }).digest,
    );
    expect(digests[0]).not.toEqual(digests[1]);
  });

  it('stop collecting changes during a long hub outage, and send the whole section after it', () => {
    const store = new PodStore();
    store.report().acknowledge!();
    for (let index = 0; index < 2000; index++) store.put(named('a', 'n1', String(index)));
    expect(wholeOf(store)).toMatchObject([{ counts: [['n1', 1]] }]);
  });

  it('keep thousands of unlike pods right while most of them come and go', () => {
    const store = new PodStore();
    const cluster = new Map<string, StoredPod>();
    const spell = (groups: IdenticalPods[]) =>
      groups.map((group) => canonicalJson({ ...group, id: undefined })).sort();
    fc.sample(fc.nat(3000), { seed: 7, numRuns: 15_000, unbiased: true }).forEach((index, step) => {
      const unlike = named(`p${index}`, `nöde-${step % 7}`, String(step));
      cluster.set(unlike.metadata.name, unlike);
      store.put(unlike);
    });
    expect(spell(wholeOf(store))).toEqual(spell(groupPods(cluster.values())));

    store.report().acknowledge!();
    const [oldest] = cluster.values();
    store.put({ ...oldest!, metadata: { ...oldest!.metadata, name: 'twin' } });
    const twins = groupPods([oldest!, oldest!]);
    expect(spell((store.report().section as { changed: IdenticalPods[] }).changed)).toEqual(spell(twins));
  });
});
