import type { ParsedSection, ParsedSnapshot } from '#contracts/snapshot.js';
import type { Arrival, SectionArrival } from '#domain/snapshot/inbox.js';
import { InvalidInput, quoted } from '#domain/invalid-input.js';
import type { Pod } from '#domain/kubernetes/objects.js';
import { type IdenticalPods, PodGrouper } from '#domain/snapshot/identical-pods.js';
import { isFinished } from '#domain/kubernetes/pod-requests.js';
import {
  itemKey,
  type SectionItems,
  type SectionName,
  type SectionDelta,
} from '#domain/snapshot/sections.js';
import { encodePiece } from '#domain/snapshot/stored-delta.js';
import {
  trimHyperNode,
  trimLimitRange,
  trimNode,
  trimPod,
  trimResourceQuota,
} from '#domain/kubernetes/trim.js';

/** A valid snapshot, ready for the inbox: what form each section takes, and the JSON to store for it. */
export interface PreparedSnapshot {
  arrival: Arrival;
  clusterUid?: string;
  pieces: Map<SectionName, string>;
}

type PodOrGroup = Pod & Partial<IdenticalPods>;

export function prepareSnapshot(snapshot: ParsedSnapshot): PreparedSnapshot {
  const { agent, kubernetesVersion, healthy, clusterUid } = snapshot;
  const pieces = new Map<SectionName, string>();

  function read<Sent, Name extends SectionName>(
    name: Name,
    section: ParsedSection<Sent> | undefined,
    compact: (items: Sent[]) => SectionItems[Name][],
  ): SectionArrival {
    const { items, error, digest, base, changed = [], removed, metadata } = section ?? {};
    if (error) return failed(error.reason || 'CollectionFailed', error.message ?? '');
    if (metadata?.continue) return failed('Incomplete', `The list of ${name} is one page of several.`);

    function keep(field: string, piece: SectionDelta<SectionItems[Name]>): number {
      checkKeys(`${name}.${field}`, piece.items, field === 'changed');
      const json = JSON.stringify(encodePiece(piece));
      pieces.set(name, json);
      return json.length;
    }
    if (items) return { form: 'whole', digest, bytes: keep('items', { items: compact(items) }) };
    if (base) {
      if (!digest) throw new InvalidInput('is required with base', `${name}.digest`);
      return { form: 'changes', base, digest, bytes: keep('changed', { items: compact(changed), removed }) };
    }
    if (section?.changed || removed) throw new InvalidInput('is required with changes', `${name}.base`);
    return digest && items !== null
      ? { form: 'unchanged', digest }
      : failed('NotReported', `The snapshot has no ${name}.`);
  }

  const sections = {
    nodes: read('nodes', snapshot.nodes, (items) => items.map(trimNode)),
    pods: read('pods', snapshot.pods, compactPods),
    apiEnablements: read('apiEnablements', snapshot.apiEnablements, (items) => items),
    resourceQuotas: read('resourceQuotas', snapshot.resourceQuotas, (items) => items.map(trimResourceQuota)),
    limitRanges: read('limitRanges', snapshot.limitRanges, (items) => items.map(trimLimitRange)),
    hyperNodes: read('hyperNodes', snapshot.hyperNodes, (items) => items.map(trimHyperNode)),
  };
  return { arrival: { agent, kubernetesVersion, healthy, sections }, clusterUid, pieces };
}

function failed(reason: string, message: string): SectionArrival {
  return { form: 'failed', error: { reason, message } };
}

function compactPods(pods: PodOrGroup[]): IdenticalPods[] {
  const groups: IdenticalPods[] = [];
  const singles = new PodGrouper();
  for (const pod of pods) {
    if (!pod.counts) singles.add(pod);
    else groups.push({ id: pod.id, ...trimPod(pod), counts: isFinished(pod) ? [] : pod.counts });
  }
  return groups.concat(singles.groups());
}

function checkKeys(field: string, items: SectionItems[SectionName][], required: boolean): void {
  const seen = new Set<string>();
  items.forEach((item, index) => {
    const key = itemKey(item);
    if (key === undefined) {
      if (required) throw new InvalidInput('each changed pod group needs an id and counts', field);
      return;
    }
    const keyField = 'counts' in item ? 'id' : 'groupVersion' in item ? 'groupVersion' : 'metadata.name';
    if (seen.has(key))
      throw new InvalidInput(`duplicate name ${quoted(key)}`, `${field}[${index}].${keyField}`);
    seen.add(key);
  });
}
