import { applyDecorators, HttpCode } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { z } from 'zod';
import { type Permission, rolesWith } from '#domain/roles.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    permission?: Permission;
  }
}

interface RouteOptions {
  permission: Permission;
  summary: string;
  /** 200 by default, or 204 if there is no `answer`. */
  status?: number;
  answer?: z.ZodType;
  /** For an answer that is not JSON. */
  mediaType?: string;
}

/** Declares who may call a handler and what it answers, to the access check and the OpenAPI document alike. */
export function Route({ permission, summary, answer, mediaType, status }: RouteOptions): MethodDecorator {
  status ??= answer || mediaType ? 200 : 204;
  const body = mediaType ? { content: { [mediaType]: {} } } : { standardSchema: answer };
  return applyDecorators(
    RouteConfig({ permission }),
    HttpCode(status),
    ApiOperation({ summary }),
    ApiBearerAuth(),
    ApiExtension('x-roles', rolesWith(permission)),
    ApiResponse({ status, description: 'Success', ...body }),
    ApiResponse({
      status: 'default',
      description: 'An RFC 9457 problem',
      content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
    }),
  );
}
