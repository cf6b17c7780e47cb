import type { JSX } from 'preact';
import { linkTo } from '../data/route.js';

/** Each label links to the list of clusters that have it. */
export function Labels({ labels }: { labels: Record<string, string> }): JSX.Element {
  return (
    <>
      {Object.entries(labels).map(([key, value]) => (
        <a key={key} class="chip" href={linkTo('/', { labels: `${key}=${value}` })}>
          {key}={value}
        </a>
      ))}
    </>
  );
}

export function taintText({ key, value, effect }: { key: string; value?: string; effect: string }): string {
  return `${key}${value ? `=${value}` : ''}:${effect}`;
}
