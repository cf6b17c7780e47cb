// The fields that Kubernetes knows in a pod template. test/fit/manifests.long.test.ts compares the lists with
// those of a real API server.

/** The fields of one type of object. Where a field holds a list, its shape is that of each item. */
export interface Shape {
  fields: ReadonlyMap<string, KnownField>;
  /** A custom resource's own part, whose other fields are not known here. */
  isOpen: boolean;
  /** For a map whose keys the author chooses: the shape of each value. */
  values?: Shape;
}

interface KnownField {
  /** Whether losing the field to a typing error could change an answer. */
  schedules: boolean;
  shape?: Shape;
  isUnchecked?: boolean;
}

interface ShapeDefinition {
  /** Scheduling fields that hold objects to be checked in turn. */
  nested?: Record<string, Shape>;
  /** The other scheduling fields, with spaces between. */
  scheduling?: string;
  /** The fields that have no bearing on an answer, with spaces between. */
  other?: string;
  /** Like `other`, where a name such as `resources` may rightly occur inside. */
  unchecked?: string;
  isOpen?: boolean;
}

export function shape({
  nested = {},
  scheduling = '',
  other = '',
  unchecked = '',
  isOpen = false,
}: ShapeDefinition): Shape {
  const each = (names: string, field: KnownField): [string, KnownField][] =>
    names.match(/\S+/g)?.map((name) => [name, field]) ?? [];
  const fields = new Map([
    ...Object.entries(nested).flatMap(([name, inner]) => each(name, { schedules: true, shape: inner })),
    ...each(scheduling, { schedules: true }),
    ...each(other, { schedules: false }),
    ...each(unchecked, { schedules: false, isUnchecked: true }),
  ]);
  return { fields, isOpen };
}

export function mapOf(values: Shape): Shape {
  return { ...shape({}), values };
}

export const METADATA = shape({
  scheduling: 'labels namespace',
  other: `annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName
    generation managedFields name ownerReferences resourceVersion selfLink uid`,
});

/** In one list. Validation refuses more. */
export const MAX_CONTAINERS = 100;

export const RESOURCES = shape({ scheduling: 'claims limits requests' });

export const CONTAINER = shape({
  nested: {
    resources: RESOURCES,
    ports: shape({ scheduling: 'containerPort hostIP hostPort protocol', other: 'name' }),
  },
  scheduling: 'restartPolicy',
  other: `args command env envFrom image imagePullPolicy lifecycle livenessProbe name readinessProbe resizePolicy
    restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath
    terminationMessagePolicy tty volumeDevices volumeMounts workingDir`,
});

const POD_AFFINITY_TERM = shape({
  scheduling: 'labelSelector matchLabelKeys mismatchLabelKeys namespaceSelector namespaces topologyKey',
});

const POD_AFFINITY = shape({
  nested: {
    requiredDuringSchedulingIgnoredDuringExecution: POD_AFFINITY_TERM,
    preferredDuringSchedulingIgnoredDuringExecution: shape({
      nested: { podAffinityTerm: POD_AFFINITY_TERM },
      other: 'weight',
    }),
  },
});

const NODE_AFFINITY = shape({
  nested: { requiredDuringSchedulingIgnoredDuringExecution: shape({ scheduling: 'nodeSelectorTerms' }) },
  other: 'preferredDuringSchedulingIgnoredDuringExecution',
});

export const AFFINITY = shape({
  nested: { nodeAffinity: NODE_AFFINITY, podAffinity: POD_AFFINITY, podAntiAffinity: POD_AFFINITY },
});

export const TOLERATION = shape({ scheduling: 'effect key operator value', other: 'tolerationSeconds' });

/** Pod fields of Kubernetes after 1.34 that tie a pod to a gang. */
export const GANG_FIELDS = ['schedulingGroup', 'workloadRef'];

/** `extraFields` are those that a custom kind adds to Kubernetes's. */
export function podSpec(extraFields = ''): Shape {
  return shape({
    nested: {
      containers: CONTAINER,
      initContainers: CONTAINER,
      resources: RESOURCES,
      affinity: AFFINITY,
      tolerations: TOLERATION,
      topologySpreadConstraints: shape({
        scheduling: `labelSelector matchLabelKeys maxSkew minDomains nodeAffinityPolicy nodeTaintsPolicy
          topologyKey whenUnsatisfiable`,
      }),
    },
    scheduling: `activeDeadlineSeconds hostNetwork nodeName nodeSelector overhead priorityClassName resourceClaims
      runtimeClassName schedulerName schedulingGates volumes ${GANG_FIELDS.join(' ')}`,
    other: `automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks hostAliases
      hostIPC hostPID hostUsers hostname hostnameOverride imagePullSecrets os preemptionPolicy priority
      readinessGates restartPolicy securityContext serviceAccount serviceAccountName setHostnameAsFQDN
      shareProcessNamespace subdomain terminationGracePeriodSeconds ${extraFields}`,
    unchecked: 'ephemeralContainers',
  });
}

export const POD_SPEC = podSpec();

/** Such as a pod template or a job template. */
export function templateOf(spec: Shape): Shape {
  return shape({ nested: { metadata: METADATA, spec } });
}

export const POD_TEMPLATE = templateOf(POD_SPEC);

/** A whole object, with these fields beside its kind and metadata. */
export function objectWith(nested: Record<string, Shape>, isOpen = false): Shape {
  return shape({
    nested: { metadata: METADATA, ...nested },
    scheduling: 'kind',
    other: 'apiVersion',
    unchecked: 'status',
    isOpen,
  });
}
