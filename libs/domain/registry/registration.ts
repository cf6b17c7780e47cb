import type { AgentIdentity } from '../access/agent-identity.js';
import {
  customPropertiesIn,
  settingsIn,
  type StoredProperties,
  storedProperties,
} from '../cluster/cluster-settings.js';
import { InvalidInput } from '../invalid-input.js';
import { formatDuration } from '../kubernetes/duration.js';
import type { Labels, Taint } from '../kubernetes/objects.js';
import { own } from '../lookup.js';
import type { DeclaredPool } from '../node-pools/declared.js';
import { canonicalJson, sortedBy, sortedEntries, sortedRecord } from '../ordering.js';
import { isReservedProperty } from '../summary/properties.js';

/** What an admin has said of a cluster, as it is stored. */
export interface Registration {
  labels: Labels;
  taints: Taint[];
  properties: StoredProperties;
  staleAfterMs: number | null;
  /** Null until some have been declared. */
  nodePools: DeclaredPool[] | null;
  agent: AgentIdentity | null;
}

/** The same as an admin writes it, with `staleAfter` in milliseconds or as a duration. */
export interface RegistrationFields<Duration = number> {
  labels?: Labels;
  taints?: Taint[];
  properties?: Record<string, string>;
  staleAfter?: Duration | null;
  extendedResourceToleration?: boolean | null;
  nodePools?: DeclaredPool[];
  agent?: AgentIdentity | null;
}

export const BLANK: Registration = {
  labels: {},
  taints: [],
  properties: {},
  staleAfterMs: null,
  nodePools: null,
  agent: null,
};

/** With every field that is left out set to nothing. */
export function whole(fields: RegistrationFields): Required<RegistrationFields> {
  const { labels = {}, taints = [], properties = {}, nodePools = [] } = fields;
  const { staleAfter = null, extendedResourceToleration = null, agent = null } = fields;
  return { labels, taints, properties, nodePools, staleAfter, extendedResourceToleration, agent };
}

/** A field that is left out keeps its value. All is sorted, so that the same in another order is no change. */
export function edited(before: Registration, fields: RegistrationFields, now: Date): Registration {
  const { labels = before.labels, taints = before.taints, nodePools = before.nodePools, properties } = fields;
  const { staleAfter = before.staleAfterMs, agent = before.agent } = fields;
  const { extendedResourceToleration = settingsIn(before.properties).extendedResourceToleration } = fields;
  const custom = properties
    ? dated(properties, before.properties, now)
    : customPropertiesIn(before.properties);
  return {
    labels: sortedRecord(labels),
    taints: sortedBy(taints, (taint) => JSON.stringify(taint)),
    properties: storedProperties(custom, {
      extendedResourceToleration: extendedResourceToleration ?? undefined,
    }),
    staleAfterMs: staleAfter,
    nodePools: nodePools?.length
      ? (JSON.parse(canonicalJson(sortedBy(nodePools, ({ name }) => name))) as DeclaredPool[])
      : null,
    agent: agent?.tokenSha256 || agent?.serviceAccount ? agent : null,
  };
}

/** The fields that are set. */
export function fieldsOf({
  labels,
  taints,
  properties,
  staleAfterMs,
  nodePools,
  agent,
}: Registration): RegistrationFields<string> {
  const custom = Object.entries(customPropertiesIn(properties)).map(
    ([name, { value }]) => [name, value] as const,
  );
  return {
    labels: Object.keys(labels).length > 0 ? labels : undefined,
    taints: taints.length > 0 ? taints : undefined,
    properties: custom.length > 0 ? Object.fromEntries(custom) : undefined,
    staleAfter: staleAfterMs === null ? undefined : formatDuration(staleAfterMs),
    ...settingsIn(properties),
    nodePools: nodePools?.length ? nodePools : undefined,
    agent: agent ?? undefined,
  };
}

/** A custom property keeps its time for as long as its value stays the same. */
function dated(properties: Record<string, string>, before: StoredProperties, now: Date): StoredProperties {
  return Object.fromEntries(
    sortedEntries(Object.entries(properties)).map(([name, value]) => {
      if (isReservedProperty(name))
        throw new InvalidInput('the hub sets this property', `properties.${name}`);
      const old = own(before, name);
      return [name, old?.value === value ? old : { value, setAt: now.toISOString() }];
    }),
  );
}
