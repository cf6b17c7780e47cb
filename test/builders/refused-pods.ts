// Pod specs at the edges of what an API server takes. A unit test gives them to fit, and a long one to kube-apiserver.
const GPU = 'nvidia.com/gpu';
const PAGES = 'hugepages-2Mi';

const container = (fields: object = {}, name = 'app') => ({ name, image: 'app', ...fields });
const pod = (fields: object) => ({ containers: [container()], ...fields });
const asking = (resources: object) => ({ containers: [container({ resources })] });
const listening = (...ports: object[]) => ({
  containers: ports.map((port, index) =>
    container({ ports: [{ containerPort: 80, ...port }] }, `app-${index}`),
  ),
});
const spreading = (...constraints: object[]) =>
  pod({
    topologySpreadConstraints: constraints.map((each) => ({
      topologyKey: 'kubernetes.io/hostname',
      maxSkew: 1,
      whenUnsatisfiable: 'DoNotSchedule',
      ...each,
    })),
  });
const onNodes = (...values: string[]) =>
  pod({
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values }] }],
        },
      },
    },
  });

/** With the reason that fit gives. */
export const REFUSED_SPECS: [reason: string, spec: object][] = [
  [`container app: 0.5 ${GPU} is not a whole number`, asking({ limits: { [GPU]: '0.5' } })],
  [`container app: request of 1 ${GPU} needs a limit that equals it`, asking({ requests: { [GPU]: 1 } })],
  [`container app: request of 0 ${GPU} needs a limit that equals it`, asking({ requests: { [GPU]: 0 } })],
  [
    `container app: request of 1 ${GPU} must equal its limit of 2`,
    asking({ requests: { [GPU]: 1 }, limits: { [GPU]: 2 } }),
  ],
  [
    `container app: request of 2 ${GPU} is above its limit of 1`,
    asking({ requests: { [GPU]: 2 }, limits: { [GPU]: 1 } }),
  ],
  [
    `container init: 1500m ${GPU} is not a whole number`,
    pod({ initContainers: [container({ resources: { limits: { [GPU]: '1500m' } } }, 'init')] }),
  ],
  [
    'container app: gpu is not a standard resource, and has no domain as in nvidia.com/gpu',
    asking({ limits: { gpu: 1 } }),
  ],
  [
    'container app: Memory is not a standard resource, and has no domain as in nvidia.com/gpu',
    asking({ requests: { Memory: '1Gi' } }),
  ],
  [
    `container app: requests.${GPU} is the name of a quota, not a resource`,
    asking({ limits: { [`requests.${GPU}`]: 1 } }),
  ],
  [
    `container app: request of 2Mi ${PAGES} needs a limit that equals it`,
    asking({ requests: { cpu: 1, [PAGES]: '2Mi' } }),
  ],
  [
    `container app: 3Mi ${PAGES} is not a whole number of pages`,
    asking({ limits: { cpu: 1, [PAGES]: '3Mi' } }),
  ],
  [
    'container app: huge pages need a cpu or memory amount beside them',
    asking({ limits: { [PAGES]: '2Mi' } }),
  ],
  [`pod: ${GPU} can be set only on a container`, pod({ resources: { limits: { [GPU]: 1 } } })],
  ['host port 80/TCP is asked for twice', listening({ hostPort: 80 }, { hostPort: 80, protocol: 'TCP' })],
  ['host port 80/TCP is asked for twice', { ...listening({}, {}), hostNetwork: true }],
  [
    'with hostNetwork, hostPort 81 must equal containerPort 80',
    { ...listening({ hostPort: 81 }), hostNetwork: true },
  ],
  [
    'the toleration of gpu has the operator Exists and a value',
    pod({ tolerations: [{ key: 'gpu', operator: 'Exists', value: 'yes' }] }),
  ],
  [
    'there are two spread constraints over kubernetes.io/hostname with DoNotSchedule',
    spreading({}, { maxSkew: 2 }),
  ],
  [
    'the spread over kubernetes.io/hostname has minDomains, which needs DoNotSchedule',
    spreading({ minDomains: 2, whenUnsatisfiable: 'ScheduleAnyway' }),
  ],
  ['a requirement in matchFields takes only one node name', onNodes('a', 'b')],
];

export const ACCEPTED_SPECS: object[] = [
  asking({ limits: { [GPU]: 1 } }),
  asking({ limits: { [GPU]: '0.9999' } }),
  asking({ requests: { [GPU]: '1000m' }, limits: { [GPU]: 1 } }),
  asking({ requests: { 'example.kubernetes.io/share': '0.5', 'ephemeral-storage': '1Gi' } }),
  asking({ requests: { memory: '1Gi' }, limits: { [PAGES]: '4Mi' } }),
  pod({ resources: { limits: { cpu: 1, [PAGES]: '2Mi' } } }),
  { ...asking({ requests: { cpu: 1 } }), resources: { limits: { [PAGES]: '2Mi' } } },
  listening({ hostPort: 80 }, { hostPort: 80, protocol: 'UDP' }, { hostPort: 80, hostIP: '10.0.0.1' }),
  listening({}, {}),
  { ...listening({ hostPort: 80 }), hostNetwork: true },
  pod({ tolerations: [{ key: 'gpu', operator: 'Exists', value: '' }] }),
  spreading({ minDomains: 1 }, { whenUnsatisfiable: 'ScheduleAnyway' }),
  onNodes('a'),
];
