const COLOURS = { red: 31, green: 32, yellow: 33 };
export type Colour = keyof typeof COLOURS;

/** Labels and messages come from member clusters, and must not steer the terminal or forge a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ');
}

/** JSON.stringify leaves DEL, the C1 controls and the bidirectional controls as they are, and terminals obey them. */
export function printableJson(data: unknown): string {
  return JSON.stringify(data, null, 2).replace(
    /[\x7f-\x9f\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function coloured(text: string, colour: Colour | undefined): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return colour && wanted ? `\x1b[${COLOURS[colour]}m${text}\x1b[39m` : text;
}

export function warn(message: string): void {
  console.error(`Warning: ${printable(message)}`);
}
