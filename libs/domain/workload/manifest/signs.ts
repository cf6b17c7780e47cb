// Labels and annotations that tell of something between the manifest and kube-scheduler, which no snapshot shows.
import { quoted } from '../../invalid-input.js';
import type { Field } from './field.js';
import { GANG_FIELDS } from './shapes.js';

interface Injector {
  product: string;
  container: string;
  /** The first that is set decides. */
  keys: string[];
}

const INJECTORS: Injector[] = [
  { product: 'Istio', container: 'istio-proxy', keys: ['sidecar.istio.io/inject', 'istio.io/rev'] },
  { product: 'Linkerd', container: 'linkerd-proxy', keys: ['linkerd.io/inject'] },
  { product: 'Consul', container: 'consul-dataplane', keys: ['consul.hashicorp.com/connect-inject'] },
  { product: 'Kuma', container: 'kuma-sidecar', keys: ['kuma.io/sidecar-injection'] },
  { product: 'App Mesh', container: 'envoy', keys: ['appmesh.k8s.aws/sidecarInjectorWebhook'] },
  { product: 'Dapr', container: 'daprd', keys: ['dapr.io/enabled'] },
  { product: 'Vault', container: 'vault-agent', keys: ['vault.hashicorp.com/agent-inject'] },
  { product: 'OpenTelemetry', container: 'otc-container', keys: ['sidecar.opentelemetry.io/inject'] },
  { product: 'GKE', container: 'gke-gcsfuse-sidecar', keys: ['gke-gcsfuse/volumes'] },
];

const SWITCHED_OFF = /^(false|disabled|no|off|0)$/i;

const REQUESTS = [
  {
    keys: [
      'kueue.x-k8s.io/queue-name',
      'scheduling.volcano.sh/queue-name',
      'volcano.sh/queue-name',
      'yunikorn.apache.org/queue',
      'kai.scheduler/queue',
    ],
    note: (request: string) => `queue: whether ${request} admits the pods`,
  },
  {
    keys: [
      'kueue.x-k8s.io/pod-group-name',
      'scheduling.k8s.io/group-name',
      'scheduling.x-k8s.io/pod-group',
      'ray.io/scheduler-name',
      'ray.io/gang-scheduling-enabled',
    ],
    note: (request: string) => `gang: the pods of ${request} may be bound only together`,
  },
  {
    keys: [
      'kueue.x-k8s.io/podset-required-topology',
      'kueue.x-k8s.io/podset-preferred-topology',
      'kueue.x-k8s.io/podset-unconstrained-topology',
      'kueue.x-k8s.io/podset-slice-required-topology',
      'kueue.x-k8s.io/podset-slice-required-topology-constraints',
      'volcano.sh/network-topology-mode',
      'volcano.sh/network-topology-highest-tier',
      'volcano.sh/network-topology-highest-tier-allowed',
      'alpha.jobset.sigs.k8s.io/exclusive-topology',
      'leaderworkerset.sigs.k8s.io/exclusive-topology',
      'leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology',
    ],
    note: (request: string) => `topology: ${request}`,
  },
];

/**
 * Lines for `notEvaluated`. Injectors see only the pod, while queues also read the marks of the objects that own it.
 * `modelled` is a key that needs no line.
 */
export function signsIn(template: Field, ownerMarks: Field[], modelled?: string): string[] {
  const onPod = marksOf(template);
  const anywhere = [...onPod, ...ownerMarks];
  const spec = template.at('spec');
  const notes = GANG_FIELDS.filter((name) => spec.at(name).isSet).map(
    (name) => `${name}: the pods of the group may be bound only together`,
  );
  for (const { product, container, keys } of INJECTORS) {
    const value = keys.map((key) => valueOf(key, onPod)).find(Boolean);
    if (value && !SWITCHED_OFF.test(value) && !hasContainer(spec, container)) {
      notes.push(`sidecar: the requests of ${container}, which ${product} injects`);
    }
  }
  for (const { keys, note } of REQUESTS) {
    for (const key of keys) {
      const value = valueOf(key, anywhere);
      if (value && key !== modelled) notes.push(note(`${key}=${quoted(value)}`));
    }
  }
  return notes;
}

/** Its labels and its annotations. */
export function marksOf(object: Field): Field[] {
  return [object.at('metadata', 'labels'), object.at('metadata', 'annotations')].filter(({ isSet }) => isSet);
}

function valueOf(key: string, marks: Field[]): string | undefined {
  return marks.find((each) => each.has(key))?.at(key).text;
}

/** With the image `auto`, a container only holds settings for the one that Istio will put in its place. */
function hasContainer(spec: Field, name: string): boolean {
  return [...spec.at('containers').items(), ...spec.at('initContainers').items()].some(
    (container) => container.at('name').text === name && container.at('image').text !== 'auto',
  );
}
