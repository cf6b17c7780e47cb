import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

const BUILT_FILES = fileURLToPath(new URL('../../dashboard', import.meta.url));

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** In a scope of its own, so that its headers stay off /docs, whose Swagger UI they would break. */
export function serveDashboard(fastify: FastifyInstance): void {
  void fastify.register(async (scope) => {
    scope.addHook('onSend', async (request, reply) => {
      const isHashed = request.url.startsWith('/assets/');
      reply.headers({
        'content-security-policy': CONTENT_SECURITY_POLICY,
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
        'cache-control': isHashed ? 'public, max-age=31536000, immutable' : 'no-cache',
      });
    });
    // npm gives every packed file the same time, so validators made from it would hide an upgrade.
    await scope.register(fastifyStatic, {
      root: BUILT_FILES,
      wildcard: false,
      etag: false,
      lastModified: false,
    });
  });
}
