import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { idempotencyHeader } from '#contracts/reservation.js';
import { canonicalJson } from '#domain/ordering.js';
import { digestOf } from '#store/payload.js';
import type { KeptAnswer } from '#store/repositories/reservations.js';
import type { Asker } from '../auth/caller.js';
import { validated } from '../http/validation.pipe.js';

export type Idempotency = Omit<KeptAnswer, 'answer'>;

/** Who asks for a reservation, and how to recognise a retry of the request. */
export interface Requester extends Asker {
  idempotency?: Idempotency;
}

export const TakesIdempotencyKey = ApiHeader({
  name: 'Idempotency-Key',
  required: false,
  description: 'A retry with the same token, key and body gets the first answer, and reserves nothing more.',
});

export function requesterOf({ headers, caller, fleet, routeOptions, body }: FastifyRequest): Requester {
  const { 'idempotency-key': key } = validated(idempotencyHeader, headers);
  if (key === undefined) return { caller, fleet };
  const requestHash = digestOf(canonicalJson([routeOptions.url, body]));
  // Keys are scoped to the token, so that two schedulers cannot collide or read each other's answers.
  return { caller, fleet, idempotency: { key: `${caller.id}/${key}`, requestHash } };
}
