import { parseFormatted } from '#domain/kubernetes/quantity.js';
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

/** Such as `cpu 4, memory 8Gi`. Pod slots are left out, since a count of pods stands beside it. */
export const amountsText = (amounts: Record<string, string>): string =>
  Object.entries(amounts)
    .filter(([resource, amount]) => resource !== 'pods' && parseFormatted(amount) > 0n)
    .map(([resource, amount]) => `${resource} ${amountText(resource, parseFormatted(amount))}`)
    .join(', ') || 'nothing';

/** Such as `3 nodes in general, 1 node in gpu`. */
export const addedNodesText = (pools: readonly { name: string; nodes: number }[]): string =>
  pools.map(({ name, nodes }) => `${counted(nodes, 'node')} in ${name}`).join(', ');

export const podsIn = (some: readonly { pods: number }[]): number =>
  some.reduce((sum, { pods }) => sum + pods, 0);

/** The hub adds up as `<other>` the pods that the caller may not see. */
export const namespaceText = (namespace: string): string =>
  namespace === '<other>' ? 'other namespaces' : namespace;

export const workloadName = ({ namespace, workload }: { namespace: string; workload?: string }): string =>
  workload ? `${namespace}/${workload}` : `pods in ${namespaceText(namespace)}`;
