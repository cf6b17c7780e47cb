// Reads cluster-autoscaler's status ConfigMap: YAML since 1.30, and prose before that.
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import type { AutoscalerGroup, AutoscalerStatus } from '#domain/kubernetes/autoscaler-objects.js';
import { own } from '#domain/lookup.js';

const LAST_UPDATED = 'cluster-autoscaler.kubernetes.io/last-updated';
/** The most that a ConfigMap holds. */
const MAX_LENGTH = 1024 * 1024;
const TIME_STEP_MS = 5 * 60_000;

type Groups = Pick<AutoscalerStatus, 'nodeGroups' | 'unreadable'>;

const INITIALIZING = { unreadable: 'cluster-autoscaler is still starting' };

/** Anything but a ConfigMap with data is given back as it is, since it may have been read already. */
export function readStatusConfigMap<Given>(configMap: Given): Given | AutoscalerStatus {
  if (at(configMap, 'data') === undefined && at(configMap, 'kind') !== 'ConfigMap') return configMap;
  const text = textAt(configMap, 'data', 'status') ?? '';
  return {
    metadata: at(configMap, 'metadata') as AutoscalerStatus['metadata'],
    updatedAt: roundedTime(textAt(configMap, 'metadata', 'annotations', LAST_UPDATED)),
    ...groupsIn(text.replaceAll('\r\n', '\n')),
  };
}

function groupsIn(text: string): Groups {
  if (text.length > MAX_LENGTH) return { unreadable: 'its status is longer than a ConfigMap can be' };
  if (/^autoscalerStatus:|^nodeGroups:/m.test(text)) return fromYaml(text);
  if (/^(Cluster-wide|NodeGroups):/m.test(text)) return fromProse(text);
  return /^Initializing/m.test(text) ? INITIALIZING : { unreadable: 'its status is in neither known format' };
}

function fromYaml(text: string): Groups {
  let status: unknown;
  try {
    status = load(text, { schema: FAILSAFE_SCHEMA });
  } catch {
    return { unreadable: 'its status is not valid YAML' };
  }
  if (textAt(status, 'autoscalerStatus') === 'Initializing') return INITIALIZING;
  const groups = at(status, 'nodeGroups');
  return {
    nodeGroups: (Array.isArray(groups) ? groups : []).map((group): AutoscalerGroup => {
      const health = at(group, 'health');
      return {
        name: textAt(group, 'name') ?? '',
        maxSize: count(textAt(health, 'maxSize')),
        target: count(textAt(health, 'cloudProviderTarget')),
        registered: count(textAt(health, 'nodeCounts', 'registered', 'total')),
        scaleUp: scaleUpOf(textAt(health, 'status'), textAt(group, 'scaleUp', 'status')),
        errorCode: textAt(group, 'scaleUp', 'backoffInfo', 'errorCode'),
      };
    }),
  };
}

function fromProse(text: string): Groups {
  const blocks = text.split(/^[ \t]*Name:[ \t]*/m).slice(1);
  return {
    nodeGroups: blocks.map((block): AutoscalerGroup => {
      const word = (pattern: RegExp): string | undefined => pattern.exec(block)?.[1];
      return {
        name: word(/^(\S+)/) ?? '',
        maxSize: count(word(/\bmaxSize=(\d+)/)),
        target: count(word(/\bcloudProviderTarget=(\d+)/)),
        registered: count(word(/\bregistered=(\d+)/)),
        scaleUp: scaleUpOf(word(/\bHealth:[ \t]*(\w+)/), word(/\bScaleUp:[ \t]*(\w+)/)),
      };
    }),
  };
}

function scaleUpOf(health: string | undefined, scaleUp: string | undefined): string | undefined {
  return health === 'Unhealthy' ? health : scaleUp;
}

/** Takes Go's format, as in `2026-01-05 09:30:00.123 +0000 UTC`. */
function roundedTime(text = ''): string | undefined {
  const [, day, clock, hours, minutes] = /^(\S+) ([\d:]+)(?:\.\d+)? ([+-]\d\d)(\d\d)/.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}${hours}:${minutes}`);
  return Number.isNaN(time) ? undefined : new Date(time - (time % TIME_STEP_MS)).toISOString();
}

function count(text = ''): number | undefined {
  return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce<unknown>(
    (inner, key) =>
      typeof inner === 'object' && inner ? own(inner as Record<string, unknown>, key) : undefined,
    value,
  );
}

function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'string' ? found : undefined;
}
