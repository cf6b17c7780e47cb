import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { serveDashboard } from '#hub/dashboard/serve-dashboard.js';
import { Access } from '../auth/access.js';
import { serveSignIn } from '../auth/sign-in-routes.js';
import { SnapshotReader } from '../ingest/snapshot-reader.js';
import type { Log } from '../log.js';
import type { HubSettings } from '../settings.js';
import { waitForTurn } from '../time-slice.js';
import { AnswerSender } from './answer-sender.js';
import { BodyReader } from './body-reader.js';
import { serveOpenApi } from './openapi.js';
import { ProblemFilter } from './problem-filter.js';
import { ValidationPipe } from './validation.pipe.js';

/** Requests with longer selectors take turns, as those with large bodies do. */
const MAX_URL_AT_ONCE = 1024;

/**
 * Every request takes these steps, and each limit belongs to one of them:
 *
 * 1. Access checks the token against the permission in the handler's `@Route`, and gives the request its FleetView.
 * 2. The SnapshotReader or the BodyReader reads the body, within the caller's share. Large requests take turns.
 * 3. The ValidationPipe checks the parameters and the body against the handler's schemas.
 * 4. The handler calls a service, with a workload only if it is in the caller's namespaces.
 * 5. The AnswerSender sends the result, within the caller's share and namespaces. A failure goes to the ProblemFilter.
 *
 * The first two are Fastify hooks, since Nest's guards run only after the body has been read.
 */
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

  fastify.decorate('answers', new AnswerSender());
  const access = app.get(Access);
  fastify.addHook('onRequest', (request, _reply, done) => access.check(request, done));
  // Fastify leaves bodies unread: its parsers cannot see the reply, whose end frees a caller's share.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _payload, done) => done(null));
  app.useGlobalPipes(new ValidationPipe()).useGlobalFilters(problems);

  if (settings.role !== 'worker') {
    readBodies(fastify, app.get(SnapshotReader), new BodyReader());
    serveOpenApi(app);
    serveDashboard(fastify);
    serveSignIn(fastify, settings.oidc, problems, log);
  }
  return app;
}

function readBodies(fastify: FastifyInstance, snapshots: SnapshotReader, others: BodyReader): void {
  fastify.addHook('preValidation', (request, reply, done) => {
    if (request.method !== 'POST' && request.method !== 'PUT') {
      return request.url.length > MAX_URL_AT_ONCE ? void waitForTurn().then(() => done()) : done();
    }
    const { permission } = request.routeOptions.config;
    if (!permission) return done();
    (permission === 'report' ? snapshots : others).read(reply).then((body) => {
      request.body = body;
      done();
    }, done);
  });
}
