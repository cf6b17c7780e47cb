// The labels and annotations by which a namespace has admission change or refuse its pods. No others leave a cluster.
import type { Labels } from './objects.js';

export const POD_SECURITY_LEVEL = 'pod-security.kubernetes.io/enforce';

export interface NamespaceInjector {
  product: string;
  container: string;
  /** The first that is set decides. */
  keys: string[];
  /** The label with which a pod can opt out. */
  podLabel?: string;
}

export const NAMESPACE_INJECTORS: readonly NamespaceInjector[] = [
  {
    product: 'Istio',
    container: 'istio-proxy',
    keys: ['istio-injection', 'istio.io/rev'],
    podLabel: 'sidecar.istio.io/inject',
  },
  { product: 'Linkerd', container: 'linkerd-proxy', keys: ['linkerd.io/inject'] },
  {
    product: 'Kuma',
    container: 'kuma-sidecar',
    keys: ['kuma.io/sidecar-injection'],
    podLabel: 'kuma.io/sidecar-injection',
  },
  { product: 'App Mesh', container: 'envoy', keys: ['appmesh.k8s.aws/sidecarInjectorWebhook'] },
  { product: 'Open Service Mesh', container: 'envoy', keys: ['openservicemesh.io/sidecar-injection'] },
  { product: 'OpenTelemetry', container: 'otc-container', keys: ['sidecar.opentelemetry.io/inject'] },
];

/** Each is read by an admission plugin that may or may not be on, and does this to a pod. */
export const PLUGIN_ANNOTATIONS: Readonly<Record<string, string>> = {
  'scheduler.alpha.kubernetes.io/node-selector': 'may add to the node selector',
  'openshift.io/node-selector': 'may add to the node selector',
  'scheduler.alpha.kubernetes.io/defaultTolerations': 'may add tolerations',
  'scheduler.alpha.kubernetes.io/tolerationsWhitelist': "may refuse the pod's tolerations",
};

const SIGNS = new Set([
  POD_SECURITY_LEVEL,
  ...NAMESPACE_INJECTORS.flatMap(({ keys }) => keys),
  ...Object.keys(PLUGIN_ANNOTATIONS),
]);

/** A value is only shown, or compared with a word. Cutting it here spares every answer a warning of the cut. */
const MAX_VALUE_LENGTH = 128;

export function onlySigns(marks: Labels): Labels {
  const signs = Object.entries(marks).filter(([key]) => SIGNS.has(key));
  return Object.fromEntries(signs.map(([key, value]) => [key, value.slice(0, MAX_VALUE_LENGTH)]));
}
