import { z } from 'zod';
import type { Pod } from '#domain/kubernetes/objects.js';
import { MAX_CLAIM_LENGTH } from '#domain/kubernetes/pod-claims.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { MAX_WARNING_LENGTH, MAX_WARNINGS } from '#domain/snapshot/cut-warnings.js';
import {
  descriptorOf,
  mapSections,
  SECTION_DESCRIPTORS,
  type SectionError,
  type SectionItems,
  type SectionName,
} from '#domain/snapshot/sections.js';
import { readStatusConfigMap } from './autoscaler-status.js';
import { objectSchema, type SchemaOptions } from './kubernetes.js';
import { atMost, flag, maybe, STOP, text } from './scalars.js';

const MAX_PODS = SECTION_DESCRIPTORS.pods.maxItems;
const MAX_LISTED = 1000;

const token = z
  .string()
  .regex(/^[ -~]{1,128}$/, { error: 'expected 1 to 128 printable ASCII characters', ...STOP });

/** A long message is cut rather than refused: the report of a failure must get through. */
const clipped = (length: number): z.ZodType<string, string> =>
  z.string().transform((value) => value.slice(0, length));

/** Ignored if it is anything else, as it was before the hub read it. */
const textList = (length: number): z.ZodOptional<z.ZodType<string[]>> =>
  atMost(MAX_LISTED, z.array(clipped(length)))
    .catch([])
    .optional();

const sectionError = z.object({ reason: maybe(clipped(128)), message: maybe(clipped(1024)) });

const identicalPodsFields = {
  id: token.optional().describe('Names the group, so that later changes can refer to it.'),
  counts: z
    .array(z.tuple([z.string().max(253), z.int(STOP).min(0, STOP).max(MAX_PODS, STOP)]))
    .optional()
    .describe('Makes this a group of identical pods: [node name, count] pairs, with "" for unbound pods.'),
  claims: z
    .array(z.tuple([z.string().max(253, STOP)], z.string().max(MAX_CLAIM_LENGTH, STOP)))
    .optional()
    .describe('For each pod of the group that uses volumes: its node, and then the names of its claims.'),
};

/** The pods section also takes single pods. */
export type SentItem<Name extends SectionName> = Name extends 'pods'
  ? Pod & Partial<SectionItems[Name]>
  : SectionItems[Name];

/** One item of a section, as a sender writes it. */
export function itemSchema(name: SectionName, options: SchemaOptions = {}): z.ZodType<SentItem<SectionName>> {
  const { fields, resource } = descriptorOf(name);
  const schema = objectSchema(fields, options);
  if (name === 'autoscalerStatus') return z.preprocess(readStatusConfigMap, schema);
  if (name !== 'nodes' && name !== 'pods') return schema;
  // Nodes and pods are pasted in by hand, and easily swapped.
  const kind = maybe(z.literal(resource!.kind));
  return schema.extend({ kind, ...(name === 'pods' && identicalPodsFields) });
}

export interface ParsedSection<Item> {
  items?: Item[] | null;
  error?: Partial<SectionError>;
  digest?: string;
  base?: string;
  changed?: Item[];
  removed?: string[];
  metadata?: { continue?: string };
}

type SectionSchema<Name extends SectionName> = z.ZodOptional<
  z.ZodType<ParsedSection<SentItem<Name>> | undefined>
>;

function section(name: SectionName): SectionSchema<SectionName> {
  const limit = descriptorOf(name).maxItems;
  const items = atMost(limit, z.array(itemSchema(name)));
  return maybe(
    z.object({
      items: items.nullish().describe('The whole section. An empty list means that the cluster has none.'),
      error: maybe(sectionError).describe('Why the section could not be collected.'),
      digest: maybe(token).describe('Names this content. On its own: the section is unchanged.'),
      base: maybe(token).describe('The digest that `changed` and `removed` apply to.'),
      changed: maybe(items),
      removed: maybe(z.array(z.string().max(512)).max(limit)),
      metadata: maybe(z.object({ continue: maybe(z.string()) })),
    }),
  );
}

export const snapshotSchema = z.object({
  items: z
    .never('a list goes in a section: {"nodes": {"items": [...]}, "pods": {"items": [...]}}')
    .optional(),
  agent: maybe(z.object({ id: token, sequence: z.int().min(0) })),
  clusterUid: maybe(token).describe('The uid of the kube-system namespace.'),
  kubernetesVersion: maybe(text.pipe(z.string().max(128))),
  healthy: maybe(flag).describe("The member's /readyz. By default, whether any section is good."),
  capabilities: textList(128).describe(
    `What the sender can report of pods: ${CAPABILITIES.join(', ')}. Other names are ignored.`,
  ),
  warnings: textList(MAX_WARNING_LENGTH).describe(
    `What the sender cut down. The first ${MAX_WARNINGS} are kept.`,
  ),
  ...(mapSections(section) as { [Name in SectionName]: SectionSchema<Name> }),
});

export type ParsedSnapshot = z.output<typeof snapshotSchema>;

/** A section as a sender writes it: whole, failed, unchanged, or as changes since `base`. */
export type Section<Item> =
  | { items: Item[]; digest?: string }
  | { error: SectionError }
  | { digest: string }
  | { base: string; digest: string; changed: Item[]; removed?: string[] };

export type Snapshot = Pick<
  ParsedSnapshot,
  'agent' | 'clusterUid' | 'kubernetesVersion' | 'healthy' | 'capabilities' | 'warnings'
> & {
  [Name in SectionName]?: Section<Name extends 'pods' ? SectionItems[Name] | Pod : SectionItems[Name]>;
};

export const receiptSchema = z.object({
  accepted: z.boolean().describe('False if this agent has already sent this sequence number or a later one.'),
});

export type Receipt = z.infer<typeof receiptSchema>;
