import { createRequire } from 'node:module';
import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';
import { problemSchema } from '#contracts/problem.js';

const { version, description } = createRequire(import.meta.url)('fleetgauge/package.json') as Record<
  string,
  string
>;

export function serveOpenApi(app: INestApplication): void {
  const base = new DocumentBuilder()
    .setTitle('fleetgauge')
    .setDescription(description ?? '')
    .setVersion(version ?? '')
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: undefined })
    .build();
  const schemas = { Problem: z.toJSONSchema(problemSchema, { target: 'openapi-3.0' }) as object };
  // Made at start-up, since it takes too long to make while serving.
  const document = SwaggerModule.createDocument(
    app,
    { ...base, components: { ...base.components, schemas } },
    { operationIdFactory: (controller, method) => `${controller.replace(/Controller$/, '')}_${method}` },
  );
  SwaggerModule.setup('docs', app, document, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'fleetgauge API',
    swaggerOptions: { validatorUrl: null },
  });
}
