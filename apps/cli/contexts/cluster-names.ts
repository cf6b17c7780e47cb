import { createHash } from 'node:crypto';

const MAX_LENGTH = 240;

/** Where the usual tools put the cluster's own name: EKS, GKE, OpenShift, and kubeadm or eksctl. */
const OWN_NAME = [
  /^arn:.*:cluster\/(.+)$/,
  /^gke_[^_]+_[^_]+_(.+)$/,
  /^[^/]*\/([^/:]+):\d+\/.*$/,
  /@([^@]+)$/,
];

function slug(text: string): string {
  const words = text.toLowerCase().replace(/[^a-z0-9.-]+/g, '-');
  return words.slice(0, MAX_LENGTH).replace(/^[.-]+|[.-]+$/g, '');
}

/** Valid cluster names for a context, from the shortest to one that is certain to be unique. */
export function candidateNames(context: string): string[] {
  const short = OWN_NAME.map((pattern) => pattern.exec(context)?.[1]).find(Boolean) ?? context;
  const hash = createHash('sha256').update(context).digest('hex').slice(0, 8);
  return [...new Set([slug(short), slug(context), `${slug(context) || 'context'}-${hash}`])].filter(Boolean);
}

/** Takes all of the kubeconfig's contexts, so that a name does not depend on which are in use. */
export function clusterNameOf(context: string, allContexts: string[]): string {
  const contested = new Set(allContexts.filter((other) => other !== context).flatMap(candidateNames));
  const candidates = candidateNames(context);
  return candidates.find((name) => name === context || !contested.has(name)) ?? candidates.at(-1)!;
}
