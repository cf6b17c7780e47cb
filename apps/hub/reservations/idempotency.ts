import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { idempotencyHeader } from '#contracts/reservation.js';
import { canonicalJson } from '#domain/ordering.js';
import { digestOf } from '#store/payload.js';
import type { KeptAnswer } from '#store/repositories/reservations.js';
import { validated } from '../http/validation.pipe.js';

export type Idempotency = Omit<KeptAnswer, 'answer'>;

export const TakesIdempotencyKey = ApiHeader({
  name: 'Idempotency-Key',
  required: false,
  description: 'A retry with the same token, key and body gets the first answer, and reserves nothing more.',
});

/** Keys are scoped to the token, so that two schedulers cannot collide or read each other's answers. */
export function idempotencyOf({
  headers,
  caller,
  routeOptions,
  body,
}: FastifyRequest): Idempotency | undefined {
  const { 'idempotency-key': key } = validated(idempotencyHeader, headers);
  if (key === undefined) return undefined;
  return { key: `${caller.id}/${key}`, requestHash: digestOf(canonicalJson([routeOptions.url, body])) };
}
