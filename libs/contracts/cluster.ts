import { z } from 'zod';
import { PROPERTY_NAME } from '#domain/selection/property-selector.js';
import { CLUSTER_FIGURES } from '#domain/summary/resource-figures.js';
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

export const clusterResourcesSchema = z.record(z.string(), z.record(z.enum(CLUSTER_FIGURES), z.string()));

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
  clusterUid: z.string().optional(),
  revision: z.string(),
  lastHeartbeatTime: timestamp.optional(),
  properties: z.record(z.string(), property),
  resources: clusterResourcesSchema.describe(
    'As old and as stale as the resources.kubernetes-fleet.io properties.',
  ),
  fragmentation: fragmentation.optional(),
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
export type Registration = z.input<typeof registrationSchema>;
export type ClusterNode = z.infer<typeof nodeSchema>;
export type NodeList = z.infer<typeof nodeListSchema>;
export type ApiEnablementList = z.infer<typeof apiEnablementListSchema>;
