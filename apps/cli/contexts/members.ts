import { KubeApi } from '#kube/kube-api.js';
import { listContexts, loadAccess } from '#kube/kubeconfig.js';
import { candidateNames, clusterNameOf } from './cluster-names.js';

const PROBE_MS = 5000;

export interface ContextFlags {
  context?: string[];
  allContexts?: boolean;
  kubeconfig?: string;
}

export interface Member {
  context: string;
  cluster: string;
  server: string;
  /** Absent if the cluster cannot be reached, or refuses the request. */
  uid?: string;
}

export interface Choice {
  members: Member[];
  /** Why each of the other contexts is left out. */
  skipped: { context: string; reason: string }[];
}

/** Reads the kubeconfig, and throws unless at least one of the contexts asked for is usable. */
export function chooseContexts({ context: named, allContexts, kubeconfig }: ContextFlags): Choice {
  const all = listContexts(kubeconfig);
  const wanted = allContexts ? all : (named ?? [loadAccess({ kubeconfig }).context!]);
  const choice: Choice = { members: [], skipped: [] };
  for (const context of new Set(wanted)) {
    try {
      const { server } = loadAccess({ kubeconfig, context }).cluster;
      choice.members.push({ context, server, cluster: clusterNameOf(context, all) });
    } catch (error) {
      choice.skipped.push({ context, reason: (error as Error).message });
    }
  }
  if (choice.members.length === 0)
    throw new Error(choice.skipped[0]?.reason ?? 'the kubeconfig has no contexts');
  return choice;
}

export async function clusterUidOf(
  kubeconfig: string | undefined,
  context: string,
): Promise<string | undefined> {
  let api: KubeApi | undefined;
  try {
    api = new KubeApi({ kubeconfig, context });
    const call = { signal: AbortSignal.timeout(PROBE_MS) };
    const path = '/api/v1/namespaces/kube-system';
    return (await api.request<{ metadata: { uid: string } }>('GET', path, call)).metadata.uid;
  } catch {
    // This context's agent will get the same error, and report it.
    return undefined;
  } finally {
    await api?.close().catch(() => undefined);
  }
}

/** Keeps one context for each cluster, so that none is counted twice. `registered` maps UIDs to their names. */
export function onePerCluster(members: Member[], registered: Map<string | undefined, string>): Choice {
  const nameOnHub = ({ uid }: Member): string | undefined => uid && registered.get(uid);
  const ownsName = (member: Member): boolean =>
    candidateNames(member.context).includes(nameOnHub(member) ?? '');
  // Prefer the context under whose name the cluster is registered, then one whose credentials work.
  const rank = (member: Member): number => (ownsName(member) ? 0 : member.uid ? 1 : 2);

  const choice: Choice = { members: [], skipped: [] };
  for (const member of members.toSorted((a, b) => rank(a) - rank(b))) {
    const { context, uid, server } = member;
    const known = nameOnHub(member);
    const twin = choice.members.find((other) => (uid ? other.uid === uid : other.server === server));
    if (twin) {
      const reason = `it is the same cluster as context ${twin.context}, which reports as ${twin.cluster}`;
      choice.skipped.push({ context, reason });
    } else if (known && !ownsName(member)) {
      const reason = `its cluster is registered as ${known}; "fleetgauge delete cluster ${known}" frees it`;
      choice.skipped.push({ context, reason });
    } else {
      choice.members.push({ ...member, cluster: known ?? member.cluster });
    }
  }
  return choice;
}
