import type { ClusterContents } from '../../cluster/cluster-contents.js';

export const DRA_VERSION = 'resource.k8s.io/v1';
const VERSIONS = [
  DRA_VERSION,
  ...['v1beta2', 'v1beta1', 'v1alpha3', 'v1alpha2'].map((each) => `resource.k8s.io/${each}`),
];

/**
 * Undefined if that is not known. Where only an older version is served, the device sections are empty although the
 * cluster may have devices.
 */
export function servedDraVersions({ apiEnablements, deviceClasses }: ClusterContents): string[] | undefined {
  if (deviceClasses?.value.items.length) return [DRA_VERSION];
  return apiEnablements && VERSIONS.filter((version) => apiEnablements.value.get(version));
}
