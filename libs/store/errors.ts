import pg from 'pg';
import { Prisma } from './generated/client.js';

/** The database could not be reached, or could not do the work just now. Trying again later may succeed. */
export class StoreUnavailable extends Error {
  constructor(cause: unknown) {
    const { message, code } = cause as { message?: string; code?: string };
    super(`the database is unavailable: ${message?.trim().split('\n').at(-1) || code}`, { cause });
  }
}

/** SQLSTATE classes for bad data, broken constraints and bad SQL, and Prisma's codes for the like. */
const OUR_FAULT = /^(22|23|42)...$|^P20(0\d|1[1-46]|2[0-35])$/;

/** Turns the failures that are not the statement's own fault into StoreUnavailable. */
export async function guarded<T>(work: PromiseLike<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const ours = error instanceof Prisma.PrismaClientValidationError || OUR_FAULT.test(codeOf(error));
    throw ours || error instanceof StoreUnavailable ? error : new StoreUnavailable(error);
  }
}

/** SQLSTATE classes for a lost connection, too many connections, and a server that is starting or stopping. */
const PASSING = /^(08|53|57)...$/;
const NETWORK = /^(E(CONN|HOST|NET)\w+|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EPIPE)$/;

/** Whether waiting may help. It does not help with a wrong password, a missing database or an untrusted certificate. */
export function isOutage(error: unknown): boolean {
  const cause = error instanceof StoreUnavailable ? error.cause : error;
  if (cause instanceof pg.DatabaseError) return PASSING.test(cause.code ?? '');
  // Prisma runs only after a first connection has been made, so the settings are right.
  if (cause instanceof Prisma.PrismaClientKnownRequestError) return error instanceof StoreUnavailable;
  const { code = '', message } = cause as NodeJS.ErrnoException;
  // pg gives its own timeouts and a closed connection no code.
  return NETWORK.test(code) || /^(Connection terminated|Query read timeout|timeout exceeded)/.test(message);
}

function codeOf(error: unknown): string {
  const known = error instanceof pg.DatabaseError || error instanceof Prisma.PrismaClientKnownRequestError;
  return known ? (error.code ?? '') : '';
}

export function isDuplicate(error: unknown): boolean {
  return ['23505', 'P2002'].includes(codeOf(error));
}

/** Postgres has undone the statement to let another go on. It may well succeed at once if it is tried again. */
export function isDeadlock(error: unknown): boolean {
  return error instanceof StoreUnavailable && codeOf(error.cause) === '40P01';
}

export function isMissingReference(error: unknown): boolean {
  return ['23503', 'P2003', 'P2025'].includes(codeOf(error));
}
