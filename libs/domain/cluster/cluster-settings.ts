// What an admin says of a cluster that its agent cannot see. It is stored among the cluster's custom properties, under
// a key that no property can have, so that it shares their row, their ETag and their revisions.

const EXTENDED_RESOURCE_TOLERATION = 'setting:extendedResourceToleration';

/** These providers have the plugin on, and name themselves in the version: v1.33.4-eks-e386d34, v1.33.4-gke.1134000. */
const HAS_PLUGIN_ON = /^v?[\d.]+-(eks-|gke\.)/;

export type StoredProperties = Record<string, { value: string; setAt: string }>;

export interface ClusterSettings {
  extendedResourceToleration?: boolean;
}

export function settingsIn(stored: StoredProperties): ClusterSettings {
  const value = stored[EXTENDED_RESOURCE_TOLERATION]?.value;
  return { extendedResourceToleration: value === undefined ? undefined : value === '1' };
}

export function customPropertiesIn(stored: StoredProperties): StoredProperties {
  const { [EXTENDED_RESOURCE_TOLERATION]: _setting, ...custom } = stored;
  return custom;
}

export function storedProperties(
  custom: StoredProperties,
  { extendedResourceToleration }: ClusterSettings,
): StoredProperties {
  if (extendedResourceToleration === undefined) return custom;
  // It is never shown with an age, and a fixed time makes setting it again no change.
  const setting = { value: extendedResourceToleration ? '1' : '0', setAt: new Date(0).toISOString() };
  return { ...custom, [EXTENDED_RESOURCE_TOLERATION]: setting };
}

/** Undefined if neither the setting nor the version tells. */
export function hasExtendedResourceToleration(
  { extendedResourceToleration }: ClusterSettings,
  kubernetesVersion = '',
): boolean | undefined {
  return extendedResourceToleration ?? (HAS_PLUGIN_ON.test(kubernetesVersion) || undefined);
}
