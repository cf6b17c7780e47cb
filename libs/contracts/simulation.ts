import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import type { Lose } from '#domain/simulation/losses.js';
import { age } from './cluster.js';
import { fitRequestSchema, scaleUpOnly } from './fit.js';
import { addedNodesSchema, unknownPools } from './node-pool.js';
import { labelKey, maybe, parsedBy } from './scalars.js';
import { explainedPodsSchema, workloadPodsSchema } from './usage.js';

const lose = z
  .strictObject({
    nodeSelector: maybe(z.string().max(4096)).describe('Takes these nodes away together, as in zone=a.'),
    each: maybe(labelKey).describe("Takes away the nodes of each of this label's values in turn."),
  })
  .transform(
    parsedBy(({ nodeSelector, each }): Lose => {
      if ((nodeSelector === undefined) === (each === undefined))
        throw new InvalidInput('give either nodeSelector or each');
      if (each !== undefined) return { each };
      const requirements = parseLabelSelector(nodeSelector!);
      if (requirements.length === 0) throw new InvalidInput('must not be empty', 'nodeSelector');
      return { nodeSelector: { text: nodeSelector!.trim(), requirements } };
    }),
  );

export const simulationRequestSchema = fitRequestSchema
  .pick({ clusters: true, labelSelector: true })
  .extend({ lose, include: scaleUpOnly });

const outcome = { rebound: z.int(), stranded: z.array(explainedPodsSchema) };

const scenarioSchema = z.object({
  lost: z.string().describe('The selector of the nodes that are taken away.'),
  nodes: z.int(),
  displaced: z.int().describe('Their pods that a controller makes again. Each is rebound or stranded.'),
  ...outcome,
  withoutController: z
    .array(workloadPodsSchema)
    .describe('Pods that are lost, since nothing makes them again.'),
  withScaleUp: z
    .object({ ...outcome, pools: addedNodesSchema, unknownPools })
    .optional()
    .describe('If included: the outcome once the pools have added nodes, which the cloud may refuse.'),
  orderDependent: z.boolean().optional().describe('Another order of binding may strand other pods.'),
  notEvaluated: z.array(z.string()),
});

export const simulationSchema = z.object({
  clusters: z.array(
    z.object({
      name: z.string(),
      scenarios: z
        .array(scenarioSchema)
        .optional()
        .describe('Absent if there is no answer. Empty if no node matches.'),
      reasons: z.array(z.string()).optional().describe('Why there are no scenarios.'),
      ...age,
    }),
  ),
  warnings: z.array(z.string()).optional(),
});

export type SimulationRequest = z.input<typeof simulationRequestSchema>;
export type ParsedSimulationRequest = z.output<typeof simulationRequestSchema>;
export type Scenario = z.infer<typeof scenarioSchema>;
export type Simulation = z.infer<typeof simulationSchema>;
