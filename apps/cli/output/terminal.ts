const COLOURS = { red: 31, green: 32, yellow: 33 };
export type Colour = keyof typeof COLOURS;

/** Labels and messages come from member clusters, and must not steer the terminal or forge a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ');
}

export function coloured(text: string, colour: Colour | undefined): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return colour && wanted ? `\x1b[${COLOURS[colour]}m${text}\x1b[39m` : text;
}

export function warn(message: string): void {
  console.error(`Warning: ${printable(message)}`);
}
