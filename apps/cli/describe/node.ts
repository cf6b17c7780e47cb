import type { NodeDetails } from '#contracts/usage.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { readableQuantity } from '#domain/kubernetes/readable.js';
import { statusCell } from '../kinds/nodes.js';
import { amountCell, labelTexts, NONE, observedCell, shownResources, taintTexts } from '../output/cells.js';
import { sharesText } from '../output/gpu-shares.js';
import { field, section } from '../output/sections.js';
import { alignRows } from '../output/table.js';

export function describeNode(cluster: string, node: NodeDetails): string {
  const { capacity, allocatable, requested, available, pods } = node;
  const shares = sharesText(node.timeSliced, allocatable);
  const resources = Object.keys({ ...allocatable, ...requested });
  const overcommitted = resources.filter(
    (name) => parseAmount(name, requested[name] ?? '0') > parseAmount(name, allocatable[name] ?? '0'),
  );
  const shown = shownResources(pods.map(({ requests }) => requests));
  return [
    ...alignRows([
      ['Name:', node.name],
      ['Cluster:', cluster],
      ['Status:', statusCell(node)],
      ...field('Labels:', labelTexts(node.labels)),
      ...field('Taints:', taintTexts(node.taints)),
      ['Observed:', observedCell(node)],
      ...(shares ? field('GPUs:', [shares]) : []),
      ...(overcommitted.length > 0 ? field('Overcommitted:', overcommitted) : []),
    ]),
    ...section(
      'Resources:',
      ['RESOURCE', 'CAPACITY', 'ALLOCATABLE', 'REQUESTED', 'AVAILABLE'],
      resources.map((name) => [
        name,
        ...[capacity, allocatable, requested, available].map((list) =>
          readableQuantity(name, list[name] ?? '0'),
        ),
      ]),
    ),
    ...section(
      'Pods:',
      ['NAMESPACE', 'WORKLOAD', 'PODS', ...shown.map((name) => name.toUpperCase())],
      pods.map(({ namespace, workload = NONE, pods: count, requests }) => [
        namespace,
        workload,
        String(count),
        ...shown.map((name) => amountCell(name, requests) ?? '0'),
      ]),
    ),
  ].join('\n');
}
