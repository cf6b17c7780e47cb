// Seeded clusters and workloads that use every rule of Dynamic Resource Allocation.
import type { ExactRequest } from '#domain/kubernetes/device-objects.js';
import {
  allocatedClaim,
  claim,
  claimingPod,
  claimSpec,
  claimTemplate,
  device,
  deviceClass,
  exactly,
  GPU,
  onNode,
  slice,
} from '../builders/devices.js';
import { Dice } from '../builders/dice.js';
import { node } from '../builders/objects.js';

const [NIC, FPGA] = ['nic.example.com', 'fpga.example.com'];
const EXTENDED = 'example.com/gpu';
const ROOT = 'example.com/root';
const own = `device.attributes['${GPU}']`;

export const CLASSES = [
  deviceClass(GPU, undefined, { extendedResourceName: EXTENDED }),
  deviceClass('big', `device.driver == '${GPU}' && ${own}.model == 'H100'`),
  deviceClass(NIC),
  deviceClass(FPGA),
];

const SELECTORS = [
  `${own}.model == 'H100'`,
  `${own}.model.matches('^A')`,
  `${own}.numa == 0`,
  `device.capacity['${GPU}'].memory.compareTo(quantity('64Gi')) >= 0`,
  `${own}.driverVersion.isGreaterThan(semver('540.0.0'))`,
  `has(${own}.nvlink)`,
];

const inZone = (zone: string) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [zone] }] }],
});

function randomGpu(dice: Dice, name: string) {
  const model = dice.pick('H100', 'H100', 'A100');
  const attributes = {
    model,
    numa: dice.between(0, 1),
    driverVersion: dice.pick('535.1.0', '550.0.1'),
    [ROOT]: dice.pick('a', 'b'),
    ...dice.maybe(80, () => ({ nvlink: true })),
  };
  return device(name, attributes, { capacity: { memory: { value: model === 'H100' ? '80Gi' : '40Gi' } } });
}

function randomGpuSlices(dice: Dice, nodeName: string) {
  const gpus = dice.list(2, 6, (index) => randomGpu(dice, `gpu-${index}`));
  const part = (suffix: string, devices: object[], pool: object = {}) =>
    slice(`${nodeName}-${suffix}`, devices, { nodeName, pool: { name: nodeName, ...pool } });
  const [ofTwo, roll] = [{ resourceSliceCount: 2 }, dice.between(1, 40)];
  if (roll <= 5) return [part('new', gpus.slice(1), { generation: 2 }), part('old', gpus)];
  if (roll <= 8) return [part('a', gpus.slice(0, 1), ofTwo), part('b', gpus.slice(1), ofTwo)];
  if (roll <= 11) return [part('incomplete', gpus, ofTwo)];
  if (roll <= 12) return [part('a', gpus, ofTwo), part('again', gpus.slice(1), ofTwo)];
  return [part('gpus', gpus)];
}

function randomFpgaSlices(dice: Dice, nodeNames: string[]) {
  const fpgas = (rest = () => ({})) => dice.list(1, 4, (index) => device(`fpga-${index}`, {}, rest()));
  const shared = (name: string, reach: object, devices = fpgas()) =>
    slice(name, devices, { driver: FPGA, ...reach });
  return dice.pick(
    () => [shared('everywhere', { allNodes: true })],
    () => ['a', 'b'].map((zone) => shared(`zone-${zone}`, { nodeSelector: inZone(zone) })),
    () => [
      shared(
        'each',
        { perDeviceNodeSelection: true },
        fpgas(() => ({ nodeName: dice.pick(...nodeNames) })),
      ),
    ],
  )();
}

function randomRequest(dice: Dice): ExactRequest {
  const selectors = dice.maybe(45, () => [dice.pick(...SELECTORS)]) ?? [];
  return exactly(
    { deviceClassName: dice.pick(GPU, GPU, GPU, 'big'), count: dice.pick(1, 1, 2, 3) },
    ...selectors,
  );
}

type Source = { kind: string; metadata: { name: string }; status?: object };

/** By rule, what a pod's claims name. */
const THEMES: Record<string, (dice: Dice, namespace: string, nodeName: string) => Source[]> = {
  count: (dice) => perPod([randomRequest(dice)]),
  all: (dice) => perPod([{ ...randomRequest(dice), count: undefined, allocationMode: 'All' }]),
  'competing requests': (dice) => perPod([randomRequest(dice), { ...randomRequest(dice), count: 1 }]),
  'competing claims': (dice) =>
    ['x', 'y'].map((name) => claimTemplate(name, claimSpec([randomRequest(dice)]))),
  firstAvailable: (dice) => perPod([[randomRequest(dice), randomRequest(dice)]]),
  matchAttribute: (dice) =>
    perPod([exactly({ count: 2 })], [{ matchAttribute: `${GPU}/${dice.pick('numa', 'model', 'nvlink')}` }]),
  'GPU beside NIC': (dice) =>
    perPod(
      [randomRequest(dice), exactly({ deviceClassName: NIC })],
      [{ matchAttribute: ROOT, requests: dice.pick([], ['r0']) }],
    ),
  'network devices': (dice) =>
    perPod([
      exactly({ deviceClassName: FPGA, count: dice.pick(1, 1, 2) }),
      ...(dice.maybe(50, () => [exactly()]) ?? []),
    ]),
  'extended resource': (dice) => dice.maybe(25, () => perPod([randomRequest(dice)])) ?? [],
  'allocated claim': (dice, namespace, nodeName) => [
    allocatedClaim('shared', 'elsewhere', ['gpu-0'], {
      namespace,
      consumers: dice.pick(1, 1, 254, 256),
      nodeSelector: dice.pick<object | undefined>(onNode(nodeName), inZone('a'), undefined),
    }),
    ...(dice.maybe(40, () => perPod([exactly()])) ?? []),
  ],
  'unallocated claim': (dice) => [
    claim('shared', claimSpec([dice.pick(randomRequest(dice), exactly({ deviceClassName: FPGA }))])),
  ],
  adminAccess: (dice) =>
    perPod([exactly({ adminAccess: true, ...dice.pick({ allocationMode: 'All' }, { count: 3 }) })]),
  faults: (dice) =>
    perPod([
      dice.pick(
        exactly({ deviceClassName: 'absent' }),
        exactly({ count: 33 }),
        exactly({}, `${own}.absent`),
        exactly({}, `${own}.nvlink`),
      ),
    ]),
};

function perPod(...spec: Parameters<typeof claimSpec>) {
  return [claimTemplate('asked', claimSpec(...spec))];
}

function randomWorkload(dice: Dice, theme: string, namespace: string, nodeNames: string[]) {
  const sources = THEMES[theme]!(dice, namespace, dice.pick(...nodeNames)).map((each) => ({
    ...each,
    metadata: { ...each.metadata, namespace },
  }));
  const gpus = (count: number) => ({ limits: { [EXTENDED]: count } });
  const isExtended = theme === 'extended resource';
  const resources = {
    requests: { cpu: dice.pick('1', '2', '3') },
    ...(isExtended && gpus(dice.pick(1, 1, 2))),
  };
  const pod = claimingPod(
    sources,
    {},
    {
      containers: [{ name: 'app', image: 'app', resources }],
      initContainers: dice.maybe(isExtended ? 30 : 0, () => [
        { name: 'init', image: 'app', resources: gpus(1) },
      ]),
      nodeSelector: dice.maybe(15, () => ({ zone: 'a' })),
    },
  );
  // The hub is told of half of them in the request, and has to find the rest in the cluster.
  const isGiven = sources.every(({ status }) => !status) && dice.pick(true, false);
  return { theme, namespace, pod, sources, isGiven };
}

export function randomDeviceCluster(seed: number) {
  const dice = new Dice(seed);
  const nodeNames = dice.list(3, 4, (index) => `seed-${seed}-node-${index}`);
  const nodes = nodeNames.map((name) =>
    node(
      name,
      { cpu: dice.pick('3', '4', '6'), ...dice.maybe(25, () => ({ [EXTENDED]: dice.pick('0', '2', '3') })) },
      {
        labels: { zone: dice.pick('a', 'a', 'b') },
      },
    ),
  );
  const slices = [
    ...nodeNames.flatMap((name) => dice.maybe(90, () => randomGpuSlices(dice, name)) ?? []),
    ...nodeNames.map((nodeName) =>
      slice(
        `${nodeName}-nics`,
        dice.list(1, 3, (index) => device(`nic-${index}`, { [ROOT]: dice.pick('a', 'b') })),
        { nodeName, driver: NIC },
      ),
    ),
    ...randomFpgaSlices(dice, nodeNames),
  ];
  const claims = nodeNames.flatMap(
    (name) =>
      dice.maybe(60, () =>
        allocatedClaim(name, name, [`gpu-${dice.between(0, 2)}`], {
          namespace: 'running',
          adminAccess: dice.maybe(20, () => true),
        }),
      ) ?? [],
  );
  const workloads = Object.keys(THEMES).map((theme, index) =>
    randomWorkload(dice, theme, `seed-${seed}-${index}`, nodeNames),
  );
  return { nodes, slices, claims, workloads };
}
