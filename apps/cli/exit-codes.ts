import { CommanderError } from 'commander';
import { HubError, HubUnreachable } from '#client/errors.js';

/** The command line itself is wrong. */
export class UsageError extends Error {}

export class NotFound extends Error {}

/** A simulation left pods without a node. */
export class Stranded extends Error {}

/** A simulation has no answer for some cluster. */
export class Unanswered extends Error {}

export const EXIT_CODES_HELP = `

Exit codes:
  0  done
  1  bad input or setting, or any other failure
  2  wrong command line
  3  the hub is out of reach, unwell or busy: try again
  4  the token is unknown, expired or not allowed to do this
  5  not found
  6  simulate: pods would be stranded
  7  simulate: there is no answer for some cluster`;

export function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof UsageError) return 2;
  if (error instanceof HubUnreachable) return 3;
  if (error instanceof NotFound) return 5;
  if (error instanceof Stranded) return 6;
  if (error instanceof Unanswered) return 7;
  if (!(error instanceof HubError)) return 1;
  if (error.status === 429 || error.status >= 500) return 3;
  if (error.status === 401 || error.status === 403) return 4;
  return error.status === 404 ? 5 : 1;
}
