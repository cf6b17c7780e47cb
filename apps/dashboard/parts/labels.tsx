import type { JSX } from 'preact';
import { linkTo } from '../data/route.js';

export const ZONE = 'topology.kubernetes.io/zone';
/** To suggest where a node label is asked for. */
export const NODE_LABELS = [
  ZONE,
  'node.kubernetes.io/instance-type',
  'kubernetes.io/arch',
  'nvidia.com/gpu.product',
];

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
