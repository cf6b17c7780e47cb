// Protobuf decoders for Kubernetes objects, derived from their descriptions in libs/domain/kubernetes.
import type { FieldType, ObjectType } from '#domain/kubernetes/field-types.js';
import type { Pod } from '#domain/kubernetes/objects.js';
import { POD, VOLUME } from '#domain/kubernetes/pod-fields.js';
import {
  boolean,
  type Decoder,
  type Field,
  type Fields,
  integer,
  type Message,
  message,
  MessageReader,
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
  /** If present, it holds all but the pod's name, node and volumes, and replicas that are listed in a row share it. */
  template?: Pod;
}

const quantity = wrapped(text);
const time = wrapped((reader) => new Date(reader.readVarint(true) * 1000).toISOString().replace('.000', ''));

const metadata: Field = [
  'metadata',
  message({ 1: ['name', string], 3: ['namespace', string], 6: ['resourceVersion', string] }),
];
const identity = message<Stored>({ 1: metadata });
const podIdentity = message<StoredPod>({
  1: metadata,
  2: ['spec', message({ 1: ['volumes', messageOf(VOLUME), 'repeated'], 10: ['nodeName', string] })],
});
const podTemplate = messageOf<Pod>(POD);
const conditionTimes = message<Pod>({
  3: ['status', message({ 2: ['conditions', message({ 4: ['lastTransitionTime', time] }), 'repeated'] })],
});

function messageOf<Value>({ fields }: ObjectType): Message<Value> {
  const numbered: Fields = {};
  const embedded: Record<number, Fields> = {};
  for (const [name, { type, number, within }] of fields) {
    if (number) (within ? (embedded[within] ??= {}) : numbered)[number] = fieldOf(name, type);
  }
  for (const [number, inner] of Object.entries(embedded))
    numbered[Number(number)] = ['', message(inner), 'embedded'];
  return message(numbered);
}

function fieldOf(name: string, type: FieldType): Field {
  if (type.is === 'labels') return [name, text, 'map'];
  if (type.is === 'resourceList') return [name, quantity, 'map'];
  if (type.is === 'list') return [name, type.of.is === 'text' ? text : decoderOf(type.of), 'repeated'];
  return [name, decoderOf(type)];
}

function decoderOf(type: FieldType): Decoder {
  if (type.is === 'object') return messageOf(type);
  return type.is === 'integer' ? integer : type.is === 'flag' ? boolean : type.is === 'time' ? time : string;
}

export function objectDecoder<Item>(fields: ObjectType): (encoded: Buffer) => Item & Stored {
  const reader = new MessageReader();
  const described = messageOf<Item & Stored>(fields);
  return (encoded) => {
    const object = reader.decode(encoded, described);
    Object.assign(object.metadata, reader.decode(encoded, identity).metadata);
    return object;
  };
}

export function podDecoder(): (encoded: Buffer) => StoredPod {
  const reader = new MessageReader();
  const decodeTemplate = reusing(podTemplate);
  return (encoded) => {
    const { metadata, spec } = reader.decode(encoded, podIdentity);
    const template = decodeTemplate(encoded);
    if (spec?.nodeName || !template.status?.conditions) return { metadata, spec, template };
    const times = reader.decode(encoded, conditionTimes).status!.conditions!;
    const conditions = template.status.conditions.map((each, index) => ({ ...each, ...times[index] }));
    return { metadata, spec, template: { ...template, status: { ...template.status, conditions } } };
  };
}
