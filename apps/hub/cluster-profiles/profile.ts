import { createHash } from 'node:crypto';
import type { Cluster } from '#contracts/cluster.js';
import type { Labels } from '#domain/kubernetes/objects.js';
import { own } from '#domain/lookup.js';
import { canonicalJson, sortedBy, sortedEntries } from '#domain/ordering.js';
import { KUBERNETES_VERSION, NODE_COUNT, RESOURCE_PREFIX } from '#domain/summary/properties.js';

export const API_VERSION = 'multicluster.x-k8s.io/v1alpha1';
const MANAGER_LABEL = 'x-k8s.io/cluster-manager';
/** Lists the labels that came from the hub, so that it removes only its own. */
const COPIED_LABELS = 'fleetgauge/labels';
const DNS_SUBDOMAIN = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;
const MAX_NAME_LENGTH = 253;
const MAX_VALUE_LENGTH = 1024;

interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  lastTransitionTime: string;
}

interface Property {
  name: string;
  value: string;
  lastObservedTime?: string;
}

export interface ProfileStatus {
  version?: { kubernetes?: string };
  properties?: Property[];
  conditions?: Condition[];
}

export interface ClusterProfile {
  apiVersion: string;
  kind: 'ClusterProfile';
  metadata: {
    name: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    resourceVersion?: string;
    deletionTimestamp?: string;
  };
  spec: { displayName?: string; clusterManager: { name: string } };
  status?: ProfileStatus;
}

/** The hub allows names such as `a..b`, which Kubernetes does not. */
export function profileName(cluster: string): string {
  if (DNS_SUBDOMAIN.test(cluster)) return cluster;
  const suffix = `-${createHash('sha256').update(cluster).digest('hex').slice(0, 10)}`;
  return cluster.replaceAll('.', '-').slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
}

export function newProfile(cluster: string, manager: string): ClusterProfile {
  return {
    apiVersion: API_VERSION,
    kind: 'ClusterProfile',
    metadata: { name: profileName(cluster), labels: { [MANAGER_LABEL]: manager } },
    spec: { displayName: cluster, clusterManager: { name: manager } },
  };
}

/** The same object if the profile has the cluster's labels already. Labels that others have put there are kept. */
export function withLabels(profile: ClusterProfile, clusterLabels: Labels): ClusterProfile {
  const { labels = {}, annotations: { [COPIED_LABELS]: before = '', ...annotations } = {} } =
    profile.metadata;
  const copied = sortedEntries(Object.entries(clusterLabels)).filter(([key]) => canBeCopied(key));
  const [earlier, keys] = [before.split(','), copied.map(([key]) => key).join(',')];
  if (keys === before && copied.every(([key, value]) => own(labels, key) === value)) return profile;
  const others = Object.entries(labels).filter(([key]) => !earlier.includes(key));
  const metadata = {
    ...profile.metadata,
    labels: Object.fromEntries([...others, ...copied]),
    annotations: { ...annotations, ...(keys && { [COPIED_LABELS]: keys }) },
  };
  return { ...profile, metadata };
}

/** The hub allows prefixes such as `a..b/`, for which the API server would refuse the whole profile. */
function canBeCopied(key: string): boolean {
  return key !== MANAGER_LABEL && (!key.includes('/') || DNS_SUBDOMAIN.test(key.split('/')[0]!));
}

export function isManagedBy({ metadata, spec }: ClusterProfile, manager: string): boolean {
  return metadata.labels?.[MANAGER_LABEL] === manager && spec.clusterManager.name === manager;
}

/** Conditions of other types and any other field of `held` belong to someone else, and are kept. */
export function profileStatus(cluster: Cluster, held: ProfileStatus, now: number): ProfileStatus {
  const ready = cluster.conditions.find(({ type }) => type === 'Ready')!;
  const current = figuresCurrent(cluster);
  const same = held.conditions?.find(
    ({ type, status }) => type === current.type && status === current.status,
  );
  const ours: Condition[] = [
    { ...ready, type: 'ControlPlaneHealthy', lastTransitionTime: kubeTime(ready.lastTransitionTime) },
    { ...current, lastTransitionTime: same?.lastTransitionTime ?? kubeTime(now) },
  ];
  const others = held.conditions?.filter(({ type }) => !ours.some((condition) => condition.type === type));
  const kubernetes = cluster.properties[KUBERNETES_VERSION]?.value;
  return {
    ...held,
    version: kubernetes ? { kubernetes } : undefined,
    properties: propertiesOf(cluster),
    conditions: [...ours, ...(others ?? [])],
  };
}

/** A later observation of the same value is no change, unless it is `refreshMs` later than the one written. */
export function needsWrite(held: ProfileStatus, wanted: ProfileStatus, refreshMs = Infinity): boolean {
  const content = ({ version, properties = [], conditions = [] }: ProfileStatus): string =>
    canonicalJson([
      version?.kubernetes,
      properties.map(({ name, value }) => [name, value]),
      sortedBy(conditions, ({ type }) => type),
    ]);
  const observed = ({ properties }: ProfileStatus, index: number): number =>
    Date.parse(properties?.[index]?.lastObservedTime ?? '');
  return (
    content(held) !== content(wanted) ||
    (wanted.properties ?? []).some((_, index) => observed(wanted, index) - observed(held, index) >= refreshMs)
  );
}

function propertiesOf({ properties, resources }: Cluster): Property[] {
  const all = new Map(Object.entries(properties));
  const age = properties[`${RESOURCE_PREFIX}available-cpu`];
  for (const [resource, figures] of Object.entries(resources)) {
    for (const [figure, value] of Object.entries(figures)) {
      if (age) all.set(`${RESOURCE_PREFIX}${figure}-${resource}`, { ...age, value });
    }
  }
  return sortedEntries(all)
    .filter(
      ([name, { value }]) => name.length <= MAX_NAME_LENGTH && value && value.length <= MAX_VALUE_LENGTH,
    )
    .map(([name, { value, observationTime }]) => ({
      name,
      value,
      lastObservedTime: kubeTime(observationTime),
    }));
}

/** A property has no `stale` flag, so a condition stands in for it. */
function figuresCurrent({ properties, conditions }: Cluster): Omit<Condition, 'lastTransitionTime'> {
  const type = 'FiguresCurrent';
  const resources = properties[`${RESOURCE_PREFIX}available-cpu`];
  const causes = conditions
    .filter(({ status }) => status !== 'True')
    .map((it) => `${it.type}: ${it.reason}.`);
  const because = (finding: string): string => [finding, ...causes].join(' ');
  if (!resources) {
    return { type, status: 'Unknown', reason: 'NeverObserved', message: because('No resource figures yet.') };
  }
  if (!resources.stale)
    return { type, status: 'True', reason: 'Current', message: 'The figures are current.' };
  const stale = properties[NODE_COUNT]?.stale ? 'Node counts and resource figures' : 'Resource figures';
  return { type, status: 'False', reason: 'Stale', message: because(`${stale} are stale.`) };
}

/** Whole seconds, so that a Go client that reads a time and writes it back changes nothing. */
function kubeTime(time: string | number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}
