import type { ParsedSection, ParsedSnapshot, SentItem } from '#contracts/snapshot.js';
import { InvalidInput, quoted } from '#domain/invalid-input.js';
import type { Node } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { CutWarnings, MAX_WARNINGS } from '#domain/snapshot/cut-warnings.js';
import { PodGrouper } from '#domain/snapshot/identical-pods.js';
import type { Arrival, SectionArrival } from '#domain/snapshot/inbox.js';
import { limitResourceNames } from '#domain/snapshot/resource-limit.js';
import {
  descriptorOf,
  mapSections,
  type SectionDelta,
  type SectionItems,
  type SectionName,
} from '#domain/snapshot/sections.js';
import { encodePiece } from '#domain/snapshot/stored-delta.js';

/** A valid snapshot, ready for the inbox: what form each section takes, and the JSON to store for it. */
export interface PreparedSnapshot {
  arrival: Arrival;
  clusterUid?: string;
  pieces: Map<SectionName, string>;
}

type Item = SectionItems[SectionName];

/** Pure, and its result can be sent between threads. */
export function prepareSnapshot(snapshot: ParsedSnapshot): PreparedSnapshot {
  const { agent, kubernetesVersion, healthy, clusterUid } = snapshot;
  const pieces = new Map<SectionName, string>();
  const cuts = new CutWarnings();

  function read(name: SectionName): SectionArrival {
    const section: ParsedSection<SentItem<SectionName>> | undefined = snapshot[name];
    const { items, error, digest, base, changed = [], removed, metadata } = section ?? {};
    if (error) return failed(error.reason || 'CollectionFailed', error.message ?? '');
    if (metadata?.continue) return failed('Incomplete', `The list of ${name} is one page of several.`);

    function keep(field: string, piece: SectionDelta<Item>): number {
      checkKeys(name, field, piece.items);
      const json = JSON.stringify(encodePiece(piece));
      pieces.set(name, json);
      return json.length;
    }
    if (items)
      return { form: 'whole', digest, bytes: keep('items', { items: trimItems(name, items, cuts) }) };
    if (base) {
      if (!digest) throw new InvalidInput('is required with base', `${name}.digest`);
      return {
        form: 'changes',
        base,
        digest,
        bytes: keep('changed', { items: trimItems(name, changed, cuts), removed }),
      };
    }
    if (section?.changed || removed) throw new InvalidInput('is required with changes', `${name}.base`);
    return digest && items !== null
      ? { form: 'unchanged', digest }
      : failed('NotReported', `The snapshot has no ${name}.`);
  }

  const sections = mapSections(read);
  const capabilities = CAPABILITIES.filter((name) => snapshot.capabilities?.includes(name));
  const warnings = [...(snapshot.warnings ?? []).slice(0, MAX_WARNINGS), ...cuts.list()];
  return {
    arrival: { agent, kubernetesVersion, healthy, capabilities, warnings, sections },
    clusterUid,
    pieces,
  };
}

function failed(reason: string, message: string): SectionArrival {
  return { form: 'failed', error: { reason, message } };
}

function trimItems(name: SectionName, sent: SentItem<SectionName>[], cuts: CutWarnings): Item[] {
  const { trim } = descriptorOf(name);
  const items: Item[] = [];
  const singlePods = new PodGrouper();
  for (const item of sent) {
    const onCut = cuts.about(name, item as Item);
    const pod = item as SentItem<'pods'>;
    if (name === 'pods' && !pod.counts) singlePods.add(pod, onCut);
    else items.push(trim(item as Item, onCut));
  }
  const warning = name === 'nodes' && limitResourceNames(items as Node[]);
  if (warning) cuts.add(warning);
  return items.concat(singlePods.groups());
}

function checkKeys(name: SectionName, field: string, items: Item[]): void {
  const { key: keyOf, keyField } = descriptorOf(name);
  const seen = new Set<string>();
  items.forEach((item, index) => {
    const key = keyOf(item);
    if (key === undefined) {
      if (field !== 'changed') return;
      throw new InvalidInput('each changed pod group needs an id and counts', `${name}.${field}`);
    }
    if (seen.has(key))
      throw new InvalidInput(`duplicate name ${quoted(key)}`, `${name}.${field}[${index}].${keyField}`);
    seen.add(key);
  });
}
