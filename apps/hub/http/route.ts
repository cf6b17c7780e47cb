import { applyDecorators, HttpCode } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { type Permission, rolesWith } from '#domain/roles.js';
import { confinedWorkload } from '../scope/confined-workload.js';
import { SendsResult } from './sends-result.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    permission?: Permission;
    queryParameters?: string[];
    /** Whether the route's answer has a `warnings` field. */
    hasWarnings?: boolean;
    maxBodyBytes?: number;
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
  /** 1 MiB by default. */
  maxBodyBytes?: number;
}

/**
 * Declares who may call a handler and what it answers, to the access check and the OpenAPI document alike. It goes
 * below the handler's other decorators.
 */
export function Route({
  permission,
  summary,
  answer,
  mediaType,
  status,
  maxBodyBytes,
}: RouteOptions): MethodDecorator {
  status ??= answer || mediaType ? 200 : 204;
  const body = mediaType ? { content: { [mediaType]: {} } } : { standardSchema: answer };
  const hasWarnings = answer instanceof z.ZodObject && 'warnings' in answer.shape;
  const configure: MethodDecorator = (controller, method, descriptor) => {
    const queryParameters = queryParametersOf(controller, method);
    RouteConfig({ permission, queryParameters, hasWarnings, maxBodyBytes })(controller, method, descriptor);
  };
  return applyDecorators(
    // A stream's handler writes to the reply itself.
    ...(mediaType === 'text/event-stream' ? [] : [ConfinesWorkload, SendsResult]),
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

/** Any handler whose body has a workload gets it within the caller's namespaces. */
const ConfinesWorkload: MethodDecorator = (controller, method, descriptor: PropertyDescriptor) => {
  const [body] = argumentsOf(RouteParamtypes.BODY, controller, method);
  if (!body) return;
  const handler = descriptor.value as (...args: unknown[]) => unknown;
  function confining(this: unknown, ...args: unknown[]): unknown {
    // SendsResult has added the reply, as the last argument.
    const { namespaces } = (args.at(-1) as FastifyReply).request.fleet;
    if (namespaces) args[body!.index] = confinedWorkload(args[body!.index], namespaces);
    return handler.apply(this, args);
  }
  descriptor.value = Object.defineProperty(confining, 'name', { value: handler.name });
};

/** The fields of the schema in the handler's `@Query`. */
function queryParametersOf(controller: object, method: string | symbol): string[] {
  return argumentsOf(RouteParamtypes.QUERY, controller, method).flatMap(({ schema }) =>
    Object.keys(schema?.shape ?? {}),
  );
}

type Argument = { index: number; schema?: z.ZodObject };

function argumentsOf(type: RouteParamtypes, controller: object, method: string | symbol): Argument[] {
  const all = (Reflect.getMetadata(ROUTE_ARGS_METADATA, controller.constructor, method) ?? {}) as Record<
    string,
    Argument
  >;
  return Object.entries(all).flatMap(([key, argument]) => (key.startsWith(`${type}:`) ? argument : []));
}
