export const grouped = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string =>
  `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The hub's messages start in lower case, to follow a program's name. */
export const sentence = (message: string): string =>
  /^[a-z]+ /.test(message) ? message[0]!.toUpperCase() + message.slice(1) : message;
