// Argo CD's plugin generator, and the choices that the hub remembers for it.
import { z } from 'zod';
import { clusterFitSchema } from './fit.js';
import { placementFields, type PlacementRequest, settlePlacement } from './placement.js';
import { maybe, parsedBy, text, timestamp } from './scalars.js';

const setName = z.string().regex(/^[A-Za-z0-9][\w.-]{0,252}$/, 'not the name of an ApplicationSet');

const parameters = placementFields
  .extend({
    key: maybe(
      text.pipe(z.string().regex(/^[!-~]{1,253}$/, 'expected 1 to 253 ASCII characters, and no space')),
    ).describe('Tells apart generators that ask under one ApplicationSet name.'),
    current: z.never('the hub remembers this').optional(),
    reserve: z.never('a generator cannot reserve, since it asks again and again').optional(),
    tolerationSeconds: placementFields.shape.tolerationSeconds.describe(
      'How long a chosen cluster may be not Ready before it is replaced. By default, for ever.',
    ),
  })
  .transform(
    parsedBy(({ key = '', ...asked }) => ({
      ...settlePlacement(asked),
      key,
      replaceAfterSeconds: asked.tolerationSeconds,
    })),
  );

export const generatorRequestSchema = z
  .object({
    applicationSetName: setName,
    input: z.object({ parameters }, 'expected parameters, which are a placement request'),
  })
  .transform(({ applicationSetName, input }) => ({ name: applicationSetName, ...input.parameters }));

const share = z.object({ cluster: z.string(), replicas: z.int().optional(), copies: z.int().optional() });

export const generatorAnswerSchema = z.object({
  output: z.object({
    parameters: z
      .array(
        share.extend({
          labels: z.record(z.string(), z.string()),
          nodeAffinity: clusterFitSchema.shape.nodeAffinity,
          notEvaluated: z.array(z.string()).optional(),
          stale: z.boolean(),
          observationTime: timestamp.optional(),
        }),
      )
      .describe('One for each Application, by name. Never empty.'),
  }),
  warnings: z
    .array(z.string())
    .optional()
    .describe('Argo CD does not show these, so they are kept with the choice.'),
});

export const applicationSetSchema = z.object({
  id: z.string(),
  name: z.string(),
  key: z.string().optional(),
  team: z.string().optional(),
  askedBy: z.string().describe('The last caller, as the audit trail names them.'),
  clusters: z.array(share),
  changedAt: timestamp,
  polledAt: timestamp.describe('When Argo CD last got an answer.'),
  warnings: z.array(z.string()).optional(),
});

export const applicationSetListSchema = z.object({
  items: z.array(applicationSetSchema),
  warnings: z.array(z.string()).optional(),
});

export const applicationSetParams = z.object({
  name: setName.describe("An id, or one of the caller's own names."),
});

export interface GeneratorRequest {
  applicationSetName: string;
  input: { parameters: Omit<PlacementRequest, 'current' | 'reserve'> & { key?: string } };
}
export type ParsedGeneratorRequest = z.output<typeof generatorRequestSchema>;
export type GeneratorAnswer = z.infer<typeof generatorAnswerSchema>;
export type ApplicationSet = z.infer<typeof applicationSetSchema>;
export type ApplicationSetList = z.infer<typeof applicationSetListSchema>;
