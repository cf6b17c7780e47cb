/** A failed exchange with an API server. `reason` is a Status reason, or one of the same form. */
export class KubeError extends Error {
  override readonly name = 'KubeError';
  /** How long the server asked to be left alone. */
  retryAfterSeconds = 0;

  constructor(
    readonly reason: string,
    message: string,
    /** The HTTP status, if the server answered. */
    readonly status?: number,
  ) {
    super(message);
  }

  static from(error: unknown, reason: string): KubeError {
    if (error instanceof KubeError) return error;
    const { message, code } = error as NodeJS.ErrnoException;
    return new KubeError(reason, message || code || String(error));
  }
}
