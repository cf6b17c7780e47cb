import { FleetgaugeClient } from '#client/client.js';
import type { TokenRequest } from '#contracts/token.js';

/** A new token, and a client that uses it. */
export async function newCaller(
  { url, admin }: { url: string; admin: FleetgaugeClient },
  request: TokenRequest,
) {
  const issued = await admin.createToken(request);
  return Object.assign(new FleetgaugeClient({ hub: url, token: issued.token }), {
    id: issued.id,
    token: issued.token,
  });
}

/** A refusal as `STATUS detail`, or `accepted`. */
export function refusalOf(attempt: Promise<unknown>) {
  return attempt.then(
    () => 'accepted',
    ({ status = 0, message }: { status?: number; message: string }) => `${status} ${message}`,
  );
}
