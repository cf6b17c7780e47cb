import type { ApiEnablement } from '#domain/kubernetes/objects.js';
import { sortedBy } from '#domain/ordering.js';
import type { KubeApi } from './kube-api.js';
import { KubeError } from './kube-error.js';

const ACCEPT = [
  'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList',
  'application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList',
  'application/json',
].join(',');

/** Behind a longer wait, the last discovery would pass for current. */
const PROMPTLY = { longestWaitSeconds: 2 };

interface AggregatedGroup {
  metadata?: { name?: string };
  versions?: {
    version: string;
    freshness?: string;
    resources?: { resource: string; responseKind?: { kind?: string } }[];
  }[];
}

/** `items` from 1.27 on; before that, `versions` at /api and `groups` at /apis. */
interface Root {
  items?: AggregatedGroup[];
  versions?: string[];
  groups?: { versions: { groupVersion: string }[] }[];
}

/** `resources` is absent where the group is registered but the server behind it does not answer. */
export type DiscoveredApi = Pick<ApiEnablement, 'groupVersion'> & Partial<ApiEnablement>;

/** Every group and version that the server has, with its kinds and without subresources. */
export async function discover(api: KubeApi): Promise<DiscoveredApi[]> {
  const found: DiscoveredApi[] = [];
  for (const path of ['/api', '/apis']) {
    const { items, versions, groups } = await api.request<Root>('GET', path, { accept: ACCEPT, ...PROMPTLY });
    const listed = versions ?? groups?.flatMap((group) => group.versions.map((one) => one.groupVersion));
    if (!items && !listed) throw new KubeError('InvalidResponse', `${path} is not a discovery document`);
    found.push(...(items?.flatMap(fromAggregated) ?? []));
    for (const groupVersion of listed ?? []) found.push(await discoverOne(api, path, groupVersion));
  }
  return found.map(({ groupVersion, resources }) => ({
    groupVersion,
    resources: resources && sortedBy(resources, ({ name }) => name),
  }));
}

function fromAggregated({ metadata, versions = [] }: AggregatedGroup): DiscoveredApi[] {
  return versions.map(({ version, freshness, resources = [] }) => ({
    groupVersion: metadata?.name ? `${metadata.name}/${version}` : version,
    resources:
      freshness === 'Stale'
        ? undefined
        : resources.flatMap(({ resource: name, responseKind: { kind } = {} }) =>
            kind ? { name, kind } : [],
          ),
  }));
}

async function discoverOne(api: KubeApi, root: string, groupVersion: string): Promise<DiscoveredApi> {
  try {
    const { resources } = await api.request<ApiEnablement>('GET', `${root}/${groupVersion}`, PROMPTLY);
    const whole = resources.filter(({ name }) => !name.includes('/'));
    return { groupVersion, resources: whole.map(({ name, kind }) => ({ name, kind })) };
  } catch (error) {
    if (error instanceof KubeError && error.status === undefined) throw error;
    return { groupVersion };
  }
}
