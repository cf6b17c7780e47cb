// Between the dashboard and its own hub. This is no part of the API.
import { z } from 'zod';

const address = z.url({ protocol: /^https?$/ }).max(8192);
const random = z.string().regex(/^[\w-]{1,128}$/);

/** What the page keeps while the browser is at the provider. */
const attempt = z.object({ verifier: random, state: random, nonce: random });

export const signInStartSchema = z.object({ redirectUri: address });
export const signInEndSchema = z.object({ callbackUrl: address, attempt });

export type SignInStart = z.infer<typeof signInStartSchema>;
export type SignInEnd = z.infer<typeof signInEndSchema>;
export interface StartedSignIn {
  url: string;
  attempt: SignInEnd['attempt'];
}
export interface SignedIn {
  token: string;
  /** Ends the provider's own session. Absent if it offers no way to. */
  signOutUrl?: string;
}
