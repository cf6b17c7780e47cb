import { z } from 'zod';
import type { Pod } from '#domain/kubernetes/objects.js';
import { type SectionError, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import * as k8s from './kubernetes.js';
import { atMost, flag, maybe, STOP, text } from './scalars.js';

const MAX_NODES = 50_000;
const MAX_PODS = 1_000_000;
const MAX_OTHER_ITEMS = 100_000;

const token = z
  .string()
  .regex(/^[ -~]{1,128}$/, { error: 'expected 1 to 128 printable ASCII characters', ...STOP });

/** A long message is cut rather than refused: the report of a failure must get through. */
const clipped = (length: number): z.ZodType<string, string> =>
  z.string().transform((value) => value.slice(0, length));

const sectionError = z.object({ reason: maybe(clipped(128)), message: maybe(clipped(1024)) });

const podOrGroup = k8s.pod.extend({
  id: token.optional().describe('Names the group, so that later changes can refer to it.'),
  counts: z
    .array(z.tuple([z.string().max(253), z.int(STOP).min(0, STOP).max(MAX_PODS, STOP)]))
    .optional()
    .describe('Makes this a group of identical pods: [node name, count] pairs, with "" for unbound pods.'),
});

export interface ParsedSection<Item> {
  items?: Item[] | null;
  error?: Partial<SectionError>;
  digest?: string;
  base?: string;
  changed?: Item[];
  removed?: string[];
  metadata?: { continue?: string };
}

function section<Item>(
  item: z.ZodType<Item>,
  limit: number,
): z.ZodOptional<z.ZodType<ParsedSection<Item> | undefined>> {
  const items = atMost(limit, z.array(item));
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
  nodes: section(k8s.node, MAX_NODES),
  pods: section(podOrGroup, MAX_PODS),
  apiEnablements: section(k8s.apiEnablement, MAX_OTHER_ITEMS),
  resourceQuotas: section(k8s.resourceQuota, MAX_OTHER_ITEMS),
  limitRanges: section(k8s.limitRange, MAX_OTHER_ITEMS),
  hyperNodes: section(k8s.hyperNode, MAX_OTHER_ITEMS),
});

export type ParsedSnapshot = z.output<typeof snapshotSchema>;

/** A section as a sender writes it: whole, failed, unchanged, or as changes since `base`. */
export type Section<Item> =
  | { items: Item[]; digest?: string }
  | { error: SectionError }
  | { digest: string }
  | { base: string; digest: string; changed: Item[]; removed?: string[] };

export type Snapshot = Pick<ParsedSnapshot, 'agent' | 'clusterUid' | 'kubernetesVersion' | 'healthy'> & {
  [Name in SectionName]?: Section<Name extends 'pods' ? SectionItems[Name] | Pod : SectionItems[Name]>;
};

export const receiptSchema = z.object({
  accepted: z.boolean().describe('False if this agent has already sent this sequence number or a later one.'),
});

export type Receipt = z.infer<typeof receiptSchema>;
