import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { serveDashboard } from '#hub/dashboard/serve-dashboard.js';
import type { Log } from '../log.js';
import type { HubSettings } from '../settings.js';
import { BodyReader } from './body-reader.js';
import { serveOpenApi } from './openapi.js';
import { ProblemFilter } from './problem.js';
import { ValidationPipe } from './validation.pipe.js';

export async function createServer(
  module: DynamicModule,
  settings: HubSettings,
  log: Log,
): Promise<NestFastifyApplication> {
  const problems = new ProblemFilter(log);
  const adapter = new FastifyAdapter({
    ...(settings.tls && { https: settings.tls }),
    skipMiddie: true,
    requestTimeout: 120_000,
    routerOptions: { maxParamLength: 1024 },
    frameworkErrors: (error: Error, _request: unknown, reply: unknown) =>
      problems.send(error, reply as FastifyReply),
  });
  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    logger: log.forNest(),
    bodyParser: false,
    abortOnError: false,
  });

  const fastify = adapter.getInstance<FastifyInstance>();
  const bodies = new BodyReader(settings.maxSnapshotBytes);
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', bodies.read.bind(bodies));
  app.useGlobalPipes(new ValidationPipe()).useGlobalFilters(problems);
  if (settings.role !== 'worker') {
    serveOpenApi(app);
    serveDashboard(fastify);
  }
  return app;
}
