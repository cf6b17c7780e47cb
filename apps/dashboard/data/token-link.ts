import { checkToken } from './hub-client.js';
import { routeInAddress, setParams } from './route.js';
import { session, signIn } from './token.js';

/** Signs in from a link with a `token` parameter, and removes that from the address bar and the history. */
export function takeTokenFromLink(): void {
  const token = routeInAddress().params.get('token');
  if (token === null) return;
  setParams({ token: undefined });
  const present = session.peek().token;
  if (!token || token === present) return;
  if (!present) return signIn(token);
  checkToken(token).then(
    () => signIn(token),
    ({ message }: Error) =>
      (session.value = { ...session.peek(), problem: `The link’s token was not used: ${message}` }),
  );
}
