import type { Identity } from '#contracts/token.js';
import { useAnswer } from './answer.js';
import { hub } from './hub-client.js';
import { session } from './token.js';

/** Who is signed in, with their scope. Undefined until the hub has said. */
export function useCaller(): Identity | undefined {
  return useAnswer({ key: ['whoami', session.value.token], version: 0, ask: () => hub.whoami() }).value;
}
