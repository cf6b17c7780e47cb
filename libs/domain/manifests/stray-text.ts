// Names what web pages, chats, word processors and terminals leave in a manifest. A parser's own message for these
// points at a line that looks right.

/** Characters that look like a space, or like nothing, and are text to a parser. */
const INVISIBLE = '\\u00a0\\u00ad\\u2000-\\u200f\\u2028-\\u202f\\u205f\\u2060\\u3000\\ufeff';
const CURLY_QUOTES = '\\u2018-\\u201f';
/** What a decoder puts in place of bytes that are not text. */
const UNDECODED = '\\ufffd';
const ODD = `${INVISIBLE}${UNDECODED}`;

export const SUSPECT_CHARACTER = new RegExp(`[${ODD}${CURLY_QUOTES}\\u2013\\u2014]`);

/** Each captures a character that stands where YAML wants its plain twin. In the middle of a value, it is just text. */
const MISPLACED = [
  `^ *(?:- *)?([${ODD}])`,
  `^[\\w./-]+:([${ODD}])`,
  `([${ODD}])$`,
  `^([${CURLY_QUOTES}])[^${CURLY_QUOTES}]*[${CURLY_QUOTES}]$`,
].map((source) => new RegExp(source));

const MISPLACED_IN_LINE = [
  `^ *(?:- *)?([${ODD}${CURLY_QUOTES}])`,
  `[:,[{] *([${ODD}${CURLY_QUOTES}])`,
  `([${ODD}])\\r?$`,
  '^ *([\\u2013\\u2014\\u2022])',
  '^ *(?:- *)?(\\t)',
].map((source) => new RegExp(source));

/** Lines that belong to whatever the manifest was copied from. They may be far from where the parser gives up. */
const FOREIGN_LINES: [RegExp, string][] = [
  [/^(```|~~~)/, 'a Markdown fence is not part of the manifest: keep only what is between the fences'],
  [/^(\/\/|\/\*)/, 'a // or /* comment is neither JSON nor YAML: remove it'],
  [/^(<{7}|>{7}) /, 'a Git conflict marker: finish the merge'],
  [/^<(!doctype|html)/i, 'this is a web page: save the raw file instead'],
  [/^(\S*[$%>] )?(kubectl|oc|helm|cat) |^EOF\s*$/, 'a shell command is not part of the manifest: remove it'],
  [
    /^(Warning: |Error from server|error: |[EWI]\d{4} \d\d:)/,
    'a message from kubectl is mixed in: save only standard output, without 2>&1',
  ],
];

const FAULTS_IN_LINE: [RegExp, string][] = [
  [
    /^\s*(- )?([\w./-]+: +)?\{\{/,
    'a {{ template }} is not filled in: render it first, as with "helm template"',
  ],
  [/\0/, 'a zero byte: this is not text, or it is UTF-16 without a byte order mark'],
  // eslint-disable-next-line no-control-regex -- The escape character is what is looked for.
  [/\x1b\[/, "a terminal's colour code: save the output without colour"],
];

function characterFault(character: string): string {
  const code = `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  if (character === '\t') return 'a tab: indent with spaces';
  if (character === '\ufffd') return 'bytes that are not UTF-8: save the file as UTF-8';
  if (/[\u00a0\u2007\u202f]/.test(character)) return `a no-break space (${code}): use plain spaces`;
  if (/[\u2018-\u201f]/.test(character)) return `a curly quote (${character}): use straight quotes`;
  if (/[\u2013\u2014\u2022]/.test(character)) return `a typographic dash or bullet (${character}): use -`;
  if (/\p{Zs}/u.test(character)) return `a special space (${code}): use plain spaces`;
  return `an invisible character (${code}): remove it`;
}

function firstCharacterFault(patterns: RegExp[], text: string): string | undefined {
  const character = patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  return character && characterFault(character);
}

/** For a key or value without quotes, in text that parses. */
export function faultInScalar(scalar: string): string | undefined {
  return firstCharacterFault(MISPLACED, scalar);
}

/** For any line of a text that does not parse. */
export function foreignLineFault(line: string): string | undefined {
  return FOREIGN_LINES.find(([pattern]) => pattern.test(line))?.[1];
}

/** For a line at or near the place where a parser gave up. */
export function faultInLine(line: string): string | undefined {
  return (
    foreignLineFault(line.replace(/^\s+(?=\/[/*]|```)/, '')) ??
    FAULTS_IN_LINE.find(([pattern]) => pattern.test(line))?.[1] ??
    firstCharacterFault(MISPLACED_IN_LINE, line.slice(0, 1000))
  );
}
