import { z } from 'zod';
import { LABEL_VALUE } from '#domain/kubernetes/label-selector.js';
import { parseQuantity } from '#domain/kubernetes/quantity.js';
import { POOL_SOURCES } from '#domain/node-pools/node-pool.js';
import {
  atMost,
  boundedRecord,
  integer,
  labelKey,
  labelValue,
  maybe,
  quantity,
  text,
  timestamp,
} from './scalars.js';

const MAX_DECLARED_POOLS = 200;

const strings = z.record(z.string(), z.string());
const resourceList = maybe(boundedRecord(labelKey, quantity, 64));

const taint = z.object({
  key: labelKey,
  value: maybe(labelValue),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
});

const template = z
  .object({
    metadata: maybe(z.object({ labels: maybe(boundedRecord(labelKey, labelValue, 256)) })),
    spec: maybe(z.object({ taints: maybe(atMost(100, z.array(taint))) })),
    status: z.object(
      { capacity: resourceList, allocatable: resourceList },
      'expected status.allocatable, as in a Node',
    ),
  })
  .refine(({ status }) => parseQuantity(status.allocatable?.cpu ?? status.capacity?.cpu ?? '0') > 0n, {
    error: 'a template needs at least its cpu',
    path: ['status', 'allocatable'],
  })
  .describe(
    'A Node, of which the labels, taints, capacity and allocatable are read. Needed only while the pool is empty.',
  );

export const declaredPoolsSchema = atMost(
  MAX_DECLARED_POOLS,
  z.array(
    z.strictObject({
      name: text.pipe(
        z.string().regex(/^[!-~]{1,253}$/, 'a name has 1 to 253 printable ASCII characters, and no space'),
      ),
      nodeSelector: boundedRecord(labelKey, text.pipe(z.string().regex(LABEL_VALUE, 'not a label value')), 16)
        .refine((labels) => Object.keys(labels).length > 0, 'give at least one label')
        .describe("The labels that mark the pool's nodes."),
      maxNodes: integer.pipe(z.number().min(0).max(100_000)),
      template: maybe(template),
    }),
  ),
).describe(
  'Pools that an autoscaler adds nodes to. One takes the place of a discovered pool with its name or its nodes.',
);

export const addedNodesSchema = z.array(
  z.object({
    name: z.string(),
    nodes: z.int(),
    like: z
      .array(z.object({ node: z.string(), nodes: z.int() }))
      .optional()
      .describe("Where the pool's nodes differ: which of them the new ones are copies of."),
  }),
);

export const unknownPools = z
  .array(z.string())
  .optional()
  .describe('Pools that may add more than is counted, since their shape or limit is not known.');

const nodePoolSchema = z.object({
  name: z.string(),
  source: z.enum(POOL_SOURCES),
  nodes: z.int(),
  onTheirWay: z.int().describe('Nodes that have been asked for and have not registered.'),
  maxNodes: z.int().optional(),
  limits: strings.optional().describe("Karpenter's, on the nodes' capacity together."),
  maxNewNodes: z
    .int()
    .optional()
    .describe('The most that it can add, those on their way included. Absent if that is not known.'),
  shapes: z
    .array(
      z.object({
        like: z.string().optional().describe('The live node that is copied. Absent for a template.'),
        zone: z.string().optional(),
        taints: z.array(z.object({ key: z.string(), value: z.string().optional(), effect: z.string() })),
        allocatable: strings,
        available: strings.optional().describe('What its DaemonSet and mirror pods leave.'),
        maxNewNodes: z.int().optional().describe('If all new nodes were like this.'),
      }),
    )
    .describe('What a new node may be like. Empty if that is not known.'),
  reasons: z.array(z.string()).describe('Why it adds no nodes, or cannot be counted.'),
});

export const nodePoolListSchema = z.object({
  items: z.array(nodePoolSchema),
  observationTime: timestamp.optional(),
  stale: z.boolean().optional(),
  warnings: z.array(z.string()).optional(),
});

export interface NodePoolDeclaration {
  name: string;
  nodeSelector: Record<string, string>;
  maxNodes: number;
  template?: object;
}
export type NodePool = z.infer<typeof nodePoolSchema>;
export type NodePoolList = z.infer<typeof nodePoolListSchema>;
