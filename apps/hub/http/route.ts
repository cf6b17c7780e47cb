import { applyDecorators, HttpCode } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import { type Permission, rolesWith } from '#domain/roles.js';
import { SendsResult } from './sends-result.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    permission?: Permission;
    queryParameters?: string[];
    /** Whether the route's answer has a `warnings` field. */
    hasWarnings?: boolean;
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

/**
 * Declares who may call a handler and what it answers, to the access check and the OpenAPI document alike. It goes
 * below the handler's other decorators.
 */
export function Route({ permission, summary, answer, mediaType, status }: RouteOptions): MethodDecorator {
  status ??= answer || mediaType ? 200 : 204;
  const body = mediaType ? { content: { [mediaType]: {} } } : { standardSchema: answer };
  const hasWarnings = answer instanceof z.ZodObject && 'warnings' in answer.shape;
  const configure: MethodDecorator = (controller, method, descriptor) => {
    const queryParameters = queryParametersOf(controller, method);
    RouteConfig({ permission, queryParameters, hasWarnings })(controller, method, descriptor);
  };
  return applyDecorators(
    // A stream's handler writes to the reply itself.
    ...(mediaType === 'text/event-stream' ? [] : [SendsResult]),
    configure,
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

/** The fields of the schema in the handler's `@Query`. */
function queryParametersOf(controller: object, method: string | symbol): string[] {
  const handlerArguments = (Reflect.getMetadata(ROUTE_ARGS_METADATA, controller.constructor, method) ??
    {}) as Record<string, { schema?: z.ZodObject }>;
  return Object.entries(handlerArguments)
    .filter(([key]) => key.startsWith(`${RouteParamtypes.QUERY}:`))
    .flatMap(([, { schema }]) => Object.keys(schema?.shape ?? {}));
}
