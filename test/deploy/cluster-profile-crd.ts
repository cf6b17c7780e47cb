const text = (rules = {}) => ({ type: 'string', ...rules });
const time = text({ format: 'date-time' });
const object = (properties: object, required: string[] = []) => ({ type: 'object', properties, required });
const keyed = (key: string, items: object) => ({
  type: 'array',
  items,
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': [key],
});

const property = object(
  { name: text({ maxLength: 253 }), value: text({ minLength: 1, maxLength: 1024 }), lastObservedTime: time },
  ['name', 'value'],
);
const condition = {
  type: text(),
  status: text({ enum: ['True', 'False', 'Unknown'] }),
  reason: text({ pattern: '^[A-Za-z]+$' }),
  message: text(),
  lastTransitionTime: time,
};

/** The part of SIG-Multicluster's ClusterProfile that the export touches, and one field that it must leave. */
export const CLUSTER_PROFILE_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'clusterprofiles.multicluster.x-k8s.io' },
  spec: {
    group: 'multicluster.x-k8s.io',
    scope: 'Namespaced',
    names: { kind: 'ClusterProfile', plural: 'clusterprofiles' },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: {
          openAPIV3Schema: object({
            spec: object({ displayName: text(), clusterManager: object({ name: text() }) }, [
              'clusterManager',
            ]),
            status: object({
              version: object({ kubernetes: text() }),
              properties: keyed('name', property),
              conditions: keyed('type', object(condition, Object.keys(condition))),
              accessProviders: keyed('name', object({ name: text() }, ['name'])),
            }),
          }),
        },
      },
    ],
  },
};
