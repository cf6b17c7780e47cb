/** Input that cannot be right. The hub answers it with 400; `field` is the path to the value at fault. */
export class InvalidInput extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

/** A user's value, quoted and cut short enough for an error message. */
export function quoted(input: unknown): string {
  const value = typeof input === 'string' ? input : (JSON.stringify(input) ?? '');
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 77)}...` : value);
}
