import type { Problem } from '#contracts/problem.js';

/** The hub answered, and refused. */
export class HubError extends Error {
  override readonly name = 'HubError';
  readonly status: number;

  constructor(
    readonly problem: Problem,
    /** From Retry-After, on 429 and 503. */
    readonly retryAfterSeconds?: number,
  ) {
    super(problem.detail);
    this.status = problem.status;
  }
}

/** OpenSSL's codes for a certificate that leads to no trusted CA. */
const UNTRUSTED = /^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|SELF_SIGNED_CERT|^CERT_SIGNATURE_FAILURE/;

/** No answer came. A write may or may not have been carried out. */
export class HubUnreachable extends Error {
  override readonly name = 'HubUnreachable';

  constructor(origin: string, cause: unknown) {
    let root = cause;
    while (root instanceof Error && root.cause) root = root.cause;
    const code = String((root as { code?: unknown } | undefined)?.code);
    const reason = root instanceof Error ? root.message || code : String(root);
    const hint = UNTRUSTED.test(code) ? ' (its CA is not trusted: give that CA with --ca-file)' : '';
    super(`cannot reach the hub at ${origin}: ${reason}${hint}`, { cause });
  }
}
