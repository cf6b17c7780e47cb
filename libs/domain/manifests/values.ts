// The rules for values that JSON and YAML share.

export const MAX_DEPTH = 100;

/** A number, unless that would change how it was written: `1.10`, `1e3` and big integers stay text. */
export function numberAsWritten(text: string): number | string {
  const number = Number(text);
  return String(number) === text && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : text;
}
