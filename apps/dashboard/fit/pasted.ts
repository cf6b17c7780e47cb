// A manifest may hold secrets, so it is kept in memory alone: not in the URL, and not in the browser's storage.
import { effect, signal } from '@preact/signals';
import { session } from '../data/token.js';
import type { PastedManifest } from './manifest.js';

export interface Checked {
  text: string;
  /** Kept also beside an error, since a warning often explains it. */
  warnings: string[];
  manifest?: PastedManifest;
  error?: string;
  /** The indexes of the workloads that are not picked. */
  leftOut: number[];
}

export const draft = signal('');
/** What an example took the place of. */
export const replaced = signal<string>();
export const checked = signal<Checked>();

effect(() => {
  if (!session.value.token) [draft.value, replaced.value, checked.value] = ['', undefined, undefined];
});

export async function check(text: string): Promise<void> {
  draft.value = text;
  const warnings: string[] = [];
  const leftOut = checked.value?.text === text ? checked.value.leftOut : [];
  try {
    // The parser is larger than the rest of the page, so it loads when first needed.
    const { readManifest } = await import('./manifest.js');
    checked.value = {
      text,
      warnings,
      leftOut,
      manifest: readManifest(text, (warning) => warnings.push(warning)),
    };
  } catch (error) {
    checked.value = { text, warnings, leftOut, error: (error as Error).message };
  }
}
