import { expect, it } from 'vitest';
import { ClusterReplica } from '#domain/replica/cluster-replica.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { groupPods } from '#domain/snapshot/identical-pods.js';
import { Dice } from '../../test/builders/dice.js';
import { sizedCluster } from '../../test/builders/objects.js';
import { MemoryCluster } from '../../test/builders/replicas.js';
import { ephemeral, podWith, using } from '../../test/builders/storage.js';
import { PodStore } from './pod-store.js';

const NODES = ['n0', 'n1', 'n2'];
const snapshotOf = (pods: object) => ({ ...sizedCluster(NODES.length), capabilities: CAPABILITIES, pods });

function send(store: PodStore, hub: MemoryCluster) {
  const { section, acknowledge } = store.report();
  const items =
    'itemTexts' in section ? Array.from(section.itemTexts, (text) => JSON.parse(text) as object) : undefined;
  if (hub.push(snapshotOf({ ...section, items }))) throw new Error('the hub asked for the whole section');
  acknowledge?.();
}

async function claimsIn(hub: MemoryCluster) {
  await hub.summarise();
  const state = hub.worker.state!;
  const uses = NODES.map((name) => state.pods.claims.on(state.slotFor(name)).flatMap(({ claims }) => claims));
  return { uses, fingerprint: String(hub.worker.stateView!.ledger!.podsFingerprint) };
}

it('sends pods that differ only in their claims as one group', async () => {
  const [store, hub] = [new PodStore(), new MemoryCluster()];
  for (let index = 0; index < 300; index++)
    store.put(
      podWith('shop', `db-${index}`, NODES[index % 3], [using(`data-${index}`), ephemeral('tmp', {})]),
    );
  send(store, hub);
  const { pods } = (await hub.catchUp(new ClusterReplica('api'))).state!;
  expect(pods.size).toBe(1);
  expect(pods.claims.using('shop', 'db-7-tmp')[0]!.claims).toContainEqual(['data-7', 'db-7-tmp']);
});

it("keeps the hub's claims equal to the cluster's through changes", async () => {
  const [dice, store, hub] = [new Dice(1), new PodStore(), new MemoryCluster()];
  const cluster = new Map<string, ReturnType<typeof podWith>>();
  for (let round = 0; round < 40; round++) {
    for (const name of dice.list(1, 4, () => dice.pick('p', 'q', 'r', 's'))) {
      const pod = podWith(
        'shop',
        name,
        dice.pick('n0', 'n0', 'n1', undefined),
        dice.list(0, 2, () => using(dice.pick('x', 'y', 'z'))),
      );
      const action = dice.pick('put', 'put', 'delete');
      store[action](pod);
      if (action === 'put') cluster.set(name, pod);
      else cluster.delete(name);
    }
    send(store, hub);
    const whole = new MemoryCluster();
    whole.push(snapshotOf({ items: groupPods(cluster.values()) }));
    expect(await claimsIn(hub)).toEqual(await claimsIn(whole));
  }
});

it('makes a new revision when only a claim changes', async () => {
  const [store, hub] = [new PodStore(), new MemoryCluster()];
  for (const name of ['x', 'y']) {
    store.put(podWith('shop', 'p', 'n0', [using(name)]));
    send(store, hub);
    await hub.summarise();
  }
  expect(hub.revision).toBe(2);
});
