import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A request on a connection of its own, whose body and answer the test moves at its own pace. */
export function rawRequest(url: string, token: string, method = 'POST', headers = {}) {
  const outgoing = request(url, {
    method,
    agent: false,
    headers: { authorization: `Bearer ${token}`, connection: 'keep-alive', ...headers },
  });
  onTestFinished(() => void outgoing.destroy());
  outgoing.on('error', () => {});
  const response = once(outgoing, 'response').then(([incoming]) =>
    (incoming as IncomingMessage).on('error', () => {}),
  );
  const raw = {
    outgoing,
    response,
    /** Undefined until the answer's head has come. */
    status: undefined as number | undefined,
    text: async () => text(await response),
  };
  response.then(
    ({ statusCode }) => (raw.status = statusCode),
    () => {},
  );
  return raw;
}
