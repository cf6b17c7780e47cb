import { Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { AnswerSender } from './answer-sender.js';

declare module 'fastify' {
  interface FastifyInstance {
    answers: AnswerSender;
  }
}

type Handler = (this: unknown, ...args: unknown[]) => unknown;

/**
 * Hands what a handler returns to the AnswerSender. Nest's own way of sending puts each request in a WeakMap, and
 * collecting those takes a fifth off the rate of reads. An interceptor would cost more still.
 */
export const SendsResult: MethodDecorator = (controller, method, descriptor: PropertyDescriptor) => {
  const handler = descriptor.value as Handler;
  // The reply comes as one more argument, which tells Nest to send nothing.
  const position = (Reflect.getMetadata('design:paramtypes', controller, method) as unknown[]).length;
  Res()(controller, method, position);
  const sending: Handler = function (...args) {
    const reply = args[position] as FastifyReply;
    const send = (result: unknown): void | Promise<void> => reply.server.answers.send(reply, result);
    const result = handler.apply(this, args);
    return result instanceof Promise ? result.then(send) : send(result);
  };
  // The OpenAPI document names operations after their handlers.
  descriptor.value = Object.defineProperty(sending, 'name', { value: handler.name });
};
