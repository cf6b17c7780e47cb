import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { signInEndSchema, signInStartSchema } from '#contracts/sign-in.js';
import type { ProblemFilter } from '../http/problem-filter.js';
import { SharedLimit } from '../http/shared-limit.js';
import { validated } from '../http/validation.pipe.js';
import type { Log } from '../log.js';
import type { OidcSettings } from '../settings.js';

const MAX_BODY_BYTES = 16 * 1024;

/** The dashboard's own routes for single sign-on. They need no token, and give nothing of the fleet. */
export function serveSignIn(
  fastify: FastifyInstance,
  oidc: OidcSettings | undefined,
  problems: ProblemFilter,
  log: Log,
): void {
  void fastify.register(async (scope) => {
    scope.setErrorHandler((error, _request, reply) => problems.send(error, reply));
    scope.addHook('onSend', async (_request, reply) => void reply.header('cache-control', 'no-store'));
    scope.get('/auth/methods', () => ({ singleSignOn: oidc !== undefined }));
    if (!oidc) return;

    const signIn = new (await import('./sign-in.js')).SignIn(oidc, log);
    const underWay = new SharedLimit({
      what: 'sign-ins under way',
      total: 64,
      share: 64,
      retryAfterSeconds: 2,
    });
    const handler =
      <Body>(schema: z.ZodType<Body>, step: (body: Body) => Promise<object>) =>
      (request: FastifyRequest): Promise<object> => {
        const body = validated(schema, request.body);
        underWay.take('');
        return step(body).finally(() => underWay.release(''));
      };
    scope.addContentTypeParser(
      'application/json',
      { parseAs: 'string', bodyLimit: MAX_BODY_BYTES },
      scope.getDefaultJsonParser('error', 'error'),
    );
    scope.post(
      '/auth/start',
      handler(signInStartSchema, (body) => signIn.start(body)),
    );
    scope.post(
      '/auth/end',
      handler(signInEndSchema, (body) => signIn.end(body)),
    );
  });
}
