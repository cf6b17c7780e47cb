import type { ParsedSection, ParsedSnapshot, SentItem } from '#contracts/snapshot.js';
import { InvalidInput, quoted } from '#domain/invalid-input.js';
import type { Node } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { CutWarnings, MAX_WARNINGS } from '#domain/snapshot/cut-warnings.js';
import { PodGrouper } from '#domain/snapshot/identical-pods.js';
import type { Arrival, SectionArrival } from '#domain/snapshot/inbox.js';
import { limitResourceNames } from '#domain/snapshot/resource-limit.js';
import { notReported } from '#domain/snapshot/section-errors.js';
import { descriptorOf, mapSections, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import { encodeDelta } from '#domain/snapshot/stored-delta.js';
import { pack } from '#store/payload.js';

/** A valid snapshot, ready for the inbox: what form each section takes, and the bytes to store for it. */
export interface PreparedSnapshot {
  arrival: Arrival;
  clusterUid?: string;
  deltas: Map<SectionName, Uint8Array>;
}

type Item = SectionItems[SectionName];

/** Pure, and its result can be sent between threads. */
export function prepareSnapshot(snapshot: ParsedSnapshot): PreparedSnapshot {
  const { agent, kubernetesVersion, healthy, clusterUid } = snapshot;
  const deltas = new Map<SectionName, Uint8Array>();

  function read(name: SectionName): SectionArrival {
    const section: ParsedSection<SentItem<SectionName>> | undefined = snapshot[name];
    const { items, error, digest, base, changed = [], removed, metadata } = section ?? {};
    if (error) return failed(error.reason || 'CollectionFailed', error.message ?? '');
    if (metadata?.continue) return failed('Incomplete', `The list of ${name} is one page of several.`);

    function keep(
      field: string,
      sent: SentItem<SectionName>[],
      removed?: string[],
    ): { bytes: number; warnings?: string[] } {
      const cuts = new CutWarnings();
      const trimmed = trimItems(name, sent, cuts);
      checkKeys(name, field, trimmed);
      const json = Buffer.from(encodeDelta(name, { items: trimmed, removed }));
      deltas.set(name, pack(json));
      const warnings = cuts.list();
      return { bytes: json.length, warnings: warnings.length > 0 ? warnings : undefined };
    }
    if (items) return { form: 'whole', digest, ...keep('items', items) };
    if (base) {
      if (!digest) throw new InvalidInput('is required with base', `${name}.digest`);
      return { form: 'changes', base, digest, ...keep('changed', changed, removed) };
    }
    if (section?.changed || removed) throw new InvalidInput('is required with changes', `${name}.base`);
    return digest && items !== null
      ? { form: 'unchanged', digest }
      : { form: 'failed', error: notReported(name) };
  }

  const sections = mapSections(read);
  const capabilities = CAPABILITIES.filter((name) => snapshot.capabilities?.includes(name));
  const warnings = snapshot.warnings?.slice(0, MAX_WARNINGS);
  return {
    arrival: { agent, kubernetesVersion, healthy, capabilities, warnings, sections },
    clusterUid,
    deltas,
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
