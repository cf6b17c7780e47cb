// The fields that libs/domain/trim.ts reads, by their numbers in k8s.io/api/core/v1/generated.proto.
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import {
  boolean,
  decode,
  type Fields,
  integer,
  message,
  reusing,
  string,
  text,
  wrapped,
} from './protobuf.js';

/** What the API server adds to every object. */
export interface Stored {
  metadata: { name: string; namespace?: string; resourceVersion?: string };
}

export interface StoredPod extends Pod {
  metadata: Pod['metadata'] & Stored['metadata'];
  /** If present, it holds all but the pod's name and node, and replicas that are listed in a row share it. */
  template?: Pod;
}

const quantity = wrapped(text);
const time = wrapped((reader) => new Date(reader.readVarint(true) * 1000).toISOString().replace('.000', ''));

const identity = {
  1: ['name', string],
  3: ['namespace', string],
  6: ['resourceVersion', string],
} satisfies Fields;

const taint = message({ 1: ['key', string], 2: ['value', string], 3: ['effect', string] });

const node = message<Node & Stored>({
  1: ['metadata', message({ ...identity, 11: ['labels', text, 'map'] })],
  2: ['spec', message({ 4: ['unschedulable', boolean], 5: ['taints', taint, 'repeated'] })],
  3: [
    'status',
    message({
      1: ['capacity', quantity, 'map'],
      2: ['allocatable', quantity, 'map'],
      4: ['conditions', message({ 1: ['type', string], 2: ['status', string] }), 'repeated'],
    }),
  ],
});

const resources = message({ 2: ['requests', quantity, 'map'] });
const port = message({ 2: ['hostPort', integer], 4: ['protocol', string], 5: ['hostIP', string] });

const container = message({
  1: ['name', string],
  6: ['ports', port, 'repeated'],
  8: ['resources', resources],
  24: ['restartPolicy', string],
});

const requirement = message({ 1: ['key', string], 2: ['operator', string], 3: ['values', text, 'repeated'] });

const labelSelector = message({
  1: ['matchLabels', text, 'map'],
  2: ['matchExpressions', requirement, 'repeated'],
});

const podAffinityTerm = message({
  1: ['labelSelector', labelSelector],
  2: ['namespaces', text, 'repeated'],
  3: ['topologyKey', string],
  4: ['namespaceSelector', labelSelector],
});

const podAntiAffinity = message({
  1: ['requiredDuringSchedulingIgnoredDuringExecution', podAffinityTerm, 'repeated'],
});

const podSpec = message({
  2: ['containers', container, 'repeated'],
  18: ['affinity', message({ 3: ['podAntiAffinity', podAntiAffinity] })],
  20: ['initContainers', container, 'repeated'],
  32: ['overhead', quantity, 'map'],
  40: ['resources', resources],
});

const containerStatus = message({
  1: ['name', string],
  10: ['allocatedResources', quantity, 'map'],
  11: ['resources', resources],
});

const podStatus = message({
  1: ['phase', string],
  2: ['conditions', message({ 1: ['type', string], 5: ['reason', string] }), 'repeated'],
  8: ['containerStatuses', containerStatus, 'repeated'],
  10: ['initContainerStatuses', containerStatus, 'repeated'],
});

const podMeta = message({
  3: ['namespace', string],
  9: ['deletionTimestamp', time],
  11: ['labels', text, 'map'],
});

const decodeTemplate = reusing(
  message<Pod>({ 1: ['metadata', podMeta], 2: ['spec', podSpec], 3: ['status', podStatus] }),
);

const podIdentity = message<StoredPod>({
  1: ['metadata', message(identity)],
  2: ['spec', message({ 10: ['nodeName', string] })],
});

export function decodeNode(encoded: Buffer): Node & Stored {
  return decode(encoded, node);
}

export function decodePod(encoded: Buffer): StoredPod {
  const { metadata, spec } = decode(encoded, podIdentity);
  return { metadata, spec, template: decodeTemplate(encoded) };
}
