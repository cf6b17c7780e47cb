import { z } from 'zod';
import { PROPERTY_NAME } from '#domain/selection/property-selector.js';
import type { AgentIdentity } from '#domain/access/agent-identity.js';
import { agentIdentitySchema } from './agent-identity.js';
import { declaredPoolsSchema, type NodePoolDeclaration } from './node-pool.js';
import {
  boundedRecord,
  clusterName,
  duration,
  labelKey,
  labelSelectorText,
  labelValue,
  maybe,
  quantity,
  timestamp,
} from './scalars.js';

const strings = z.record(z.string(), z.string());

/** The age of whatever it is spread into. Absent until that has been observed. */
export const age = { observationTime: timestamp.optional(), stale: z.boolean().optional() };

export const taintSchema = z.object({ key: z.string(), value: z.string().optional(), effect: z.string() });

const property = z.object({ value: z.string(), observationTime: timestamp, stale: z.boolean() });

export const conditionSchema = z.object({
  type: z.enum(['Ready', 'NodesCollected', 'PodsCollected']),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string(),
  lastTransitionTime: timestamp,
});

export const clusterResourcesSchema = z.record(
  z.string(),
  z.object({
    total: z.string(),
    allocatable: z.string(),
    requested: z.string(),
    available: z.string(),
    schedulable: z.string(),
    pending: z.string(),
    untainted: z.string().optional().describe('Schedulable, on nodes that take a pod with no tolerations.'),
    reserved: z
      .string()
      .optional()
      .describe('What reservations still hold. The other figures count it as free.'),
  }),
);

const overcommitted = z.object({
  nodeCount: z.int(),
  nodes: z.array(z.object({ name: z.string(), excess: strings })).describe('The first 20 by name.'),
});

const closedNodes = z.object({ nodeCount: z.int(), allocatable: strings }).optional();

const timeSliced = z
  .record(z.string(), z.object({ shares: z.int(), cards: z.int() }))
  .optional()
  .describe('For a GPU resource: so much of what is allocatable is shares, of so many cards.');

const fragmentation = z.object({
  largestAvailable: strings.describe('For each resource, the most that is available on one node.'),
  largestSchedulable: strings.describe('The same, over Ready, uncordoned nodes with a free pod slot.'),
  grades: z
    .array(
      z.object({
        grade: z.int(),
        cpu: z.string(),
        memory: z.string(),
        nodeCount: z.int(),
        schedulableNodeCount: z.int(),
      }),
    )
    .describe('Each node counts in the highest grade whose cpu and memory it has available.'),
  ...age,
});

const deviceCounts = z.record(
  z.string(),
  z.object({
    total: z.int(),
    allocated: z.int().optional().describe("Absent while the cluster's ResourceClaims are unknown."),
    available: z.int().optional(),
  }),
);

const devices = z.object({
  drivers: deviceCounts,
  classes: deviceCounts.optional().describe('A device counts in every DeviceClass that selects it.'),
  notEvaluated: z.array(z.string()).optional(),
  ...age,
});

export const clusterSchema = z.object({
  name: z.string(),
  labels: strings,
  taints: z.array(taintSchema),
  staleAfter: z.string().optional(),
  extendedResourceToleration: z.boolean().optional().describe('As it was set. Absent while it is inferred.'),
  nodePools: z
    .array(
      z.object({
        name: z.string(),
        nodeSelector: strings,
        maxNodes: z.int(),
        template: z.object({}).loose().optional(),
      }),
    )
    .optional()
    .describe('As they were declared.'),
  clusterUid: z.string().optional(),
  revision: z.string(),
  lastHeartbeatTime: timestamp.optional(),
  properties: z.record(z.string(), property),
  resources: clusterResourcesSchema.describe(
    'As old and as stale as the resources.kubernetes-fleet.io properties.',
  ),
  fragmentation: fragmentation.optional(),
  notReady: closedNodes.describe('The nodes that are not Ready, if there are any.'),
  cordoned: closedNodes.describe('The Ready nodes that are cordoned, if there are any.'),
  overcommitted: overcommitted
    .optional()
    .describe('Nodes whose pods request more than they have allocatable.'),
  timeSliced,
  devices: devices.optional().describe("DRA devices. Absent while the cluster's ResourceSlices are unknown."),
  conditions: z.array(conditionSchema),
  warnings: z
    .array(z.string())
    .optional()
    .describe('Objects that were cut down, and what the figures leave out.'),
});

export const clusterListSchema = z.object({
  items: z.array(clusterSchema),
  revision: z.string(),
  continue: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});

export const clusterParams = z.object({ name: clusterName });

const propertyName = z
  .string()
  .regex(PROPERTY_NAME, 'not a property name (such as example.com/cost-per-core)');

export const registrationSchema = z
  .strictObject({
    labels: maybe(boundedRecord(labelKey, labelValue, 256)),
    taints: maybe(
      z
        .array(
          z.object({
            key: labelKey,
            value: labelValue.optional(),
            effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).default('NoSchedule'),
          }),
        )
        .max(100),
    ),
    staleAfter: duration.pipe(z.number().positive('must be longer than 0s')).nullable(),
    extendedResourceToleration: z
      .boolean()
      .nullable()
      .describe(
        "Whether the cluster's API server has this admission plugin on. With null, it is taken to be on where the " +
          'version shows EKS or GKE, and is unknown elsewhere.',
      ),
    properties: maybe(boundedRecord(propertyName, quantity, 100)).describe('Custom properties.'),
    nodePools: maybe(declaredPoolsSchema),
    agent: agentIdentitySchema.nullable(),
  })
  .partial()
  .describe('A field that is left out keeps its value.');

export const pageQuery = z.object({
  labelSelector: labelSelectorText.optional(),
  limit: z.coerce.number().int().min(0).optional().describe('Items per page. By default, or with 0, all.'),
  continue: z.string().max(2048).optional().describe('From the previous page.'),
});

export const nodeSchema = z.object({
  name: z.string(),
  labels: strings,
  taints: z.array(taintSchema),
  ready: z.boolean(),
  unschedulable: z.boolean(),
  virtual: z.boolean(),
  capacity: strings,
  allocatable: strings,
  requested: strings,
  available: strings,
  reserved: strings.optional().describe('What reservations hold here. `available` counts it as free.'),
  timeSliced,
});

export const nodeListSchema = z.object({
  items: z.array(nodeSchema),
  continue: z.string().optional(),
  ...age,
  warnings: z.array(z.string()).optional(),
});

export const apiEnablementListSchema = z.object({
  items: z.array(
    z.object({
      groupVersion: z.string(),
      resources: z.array(z.object({ name: z.string(), kind: z.string() })),
    }),
  ),
  ...age,
  warnings: z.array(z.string()).optional(),
});

export type Cluster = z.infer<typeof clusterSchema>;
export type ClusterList = z.infer<typeof clusterListSchema>;
export type Registration = Omit<z.input<typeof registrationSchema>, 'nodePools' | 'agent'> & {
  nodePools?: NodePoolDeclaration[];
  agent?: AgentIdentity | null;
};
export type ParsedRegistration = z.output<typeof registrationSchema>;
export type ClusterNode = z.infer<typeof nodeSchema>;
export type NodeList = z.infer<typeof nodeListSchema>;
export type ApiEnablementList = z.infer<typeof apiEnablementListSchema>;
