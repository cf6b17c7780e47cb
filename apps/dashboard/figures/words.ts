import { readableAmount } from '#domain/kubernetes/readable.js';

export const grouped = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string =>
  `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The hub's messages start in lower case, to follow a program's name. */
export const sentence = (message: string): string =>
  /^[a-z]+ /.test(message) ? message[0]!.toUpperCase() + message.slice(1) : message;

/** A large fleet's cores run to six digits, which need separators. */
export const amountText = (resource: string, amount: bigint): string =>
  readableAmount(resource, amount).replace(/^\d{5,}$/, (digits) => BigInt(digits).toLocaleString('en'));
