import { expect, it } from 'vitest';
import {
  countsOf,
  errorOf,
  manifest,
  notesOf,
  read,
  requestsOf,
  templatesOf,
} from '../../test/builders/manifests.js';

const API = 'sparkoperator.k8s.io/v1beta2';
const spark = (executor: object = {}, spec: object = {}) =>
  manifest(
    `${API} SparkApplication`,
    'pi',
    { type: 'Scala', driver: {}, executor, ...spec },
    { labels: { team: 'a' } },
  );
const conf = (entries: Record<string, unknown>) => ({
  sparkConf: Object.fromEntries(Object.entries(entries).map(([key, value]) => [`spark.${key}`, value])),
});
const python = { type: 'Python' };

it.each([
  [spark(), 1408, 1408],
  [spark({ memory: '512m' }), 1408, 896],
  [spark({ memory: '8G' }), 1408, 9011],
  [spark({ memory: 2048, memoryOverhead: '1gb' }), 1408, 3072],
  [spark({ memory: '4g' }, python), 1433, 5734],
  [spark({ memory: '4g' }, { ...python, ...conf({ 'executor.pyspark.memory': '1g' }) }), 1433, 6758],
  [spark({}, conf({ 'executor.pyspark.memory': '1g' })), 1408, 1408],
  [spark({}, { memoryOverheadFactor: '0.5', ...conf({ 'executor.memoryOverheadFactor': 1 }) }), 1536, 2048],
  [spark({}, conf({ 'memory.offHeap.enabled': 'true', 'memory.offHeap.size': 2 ** 30 })), 1408, 2432],
  [spark({ memory: '2g' }, conf({ 'driver.memory': '3g', 'executor.memory': '9g' })), 3456, 2432],
])('works out the memory of application %#', (input, ...mebibytes) => {
  expect(requestsOf(input).map(({ memory }) => Number(memory) / 2 ** 20)).toEqual(mebibytes);
});

it.each([
  [spark(), { cpu: '1000m' }],
  [spark({ cores: 4, coreLimit: '8' }), { cpu: '4000m' }],
  [spark({ cores: 4, coreRequest: '500m' }), { cpu: '500m' }],
  [spark({ cores: 4 }, conf({ 'kubernetes.executor.request.cores': '0.2' })), { cpu: '200m' }],
  [spark({ sidecars: [{ name: 'log', resources: { requests: { cpu: '100m' } } }] }), { cpu: '1100m' }],
  [spark({ gpu: { name: 'amd.com/gpu', quantity: 2 } }), { 'amd.com/gpu': '2' }],
  [
    spark({}, conf({ 'executor.resource.gpu.amount': 1, 'executor.resource.gpu.vendor': 'nvidia.com' })),
    { 'nvidia.com/gpu': '1' },
  ],
  [
    spark({
      template: { spec: { containers: [{ resources: { requests: { cpu: 9, 'ephemeral-storage': 5 } } }] } },
    }),
    { cpu: '1000m', 'ephemeral-storage': '5' },
  ],
])("works out the other requests of application %#'s executors", (input, requests) => {
  expect(requestsOf(input)[1]).toMatchObject(requests);
});

it.each([
  [spark(), 'driver 1, executor 1', 0],
  [spark({}, conf({ 'executor.instances': '3' })), 'driver 1, executor 3', 0],
  [spark({ instances: 2 }, { dynamicAllocation: { minExecutors: 5 } }), 'driver 1, executor 2', 0],
  [
    spark({ instances: 2 }, { dynamicAllocation: { enabled: true, initialExecutors: 3, minExecutors: 5 } }),
    'driver 1, executor 5',
    1,
  ],
  [
    spark({}, conf({ 'dynamicAllocation.enabled': true, 'dynamicAllocation.initialExecutors': 4 })),
    'driver 1, executor 4',
    1,
  ],
  [spark({ instances: 2 }, { mode: 'client' }), 'executor 2', 1],
  [
    manifest(`${API} ScheduledSparkApplication`, 'pi', { template: spark({ instances: 2 }).spec }),
    'driver 1, executor 2',
    0,
  ],
])('counts the pods of application %#', (input, counts, warnings) => {
  expect([countsOf(input), read(input).warnings.length]).toEqual([counts, warnings]);
});

it('gives each role its labels, nodes and mounted volumes', () => {
  const [driver, executor] = templatesOf(
    spark(
      {
        labels: { tier: 'b' },
        nodeSelector: { pool: 'spot' },
        tolerations: [{ key: 'spot' }],
        volumeMounts: [{ name: 'data' }],
      },
      { nodeSelector: { zone: 'a' }, volumes: [{ name: 'data', nfs: {} }], batchScheduler: 'volcano' },
    ),
  );
  expect([driver!.spec.nodeSelector, driver!.spec.volumes]).toEqual([{ zone: 'a' }, []]);
  expect(executor).toMatchObject({
    labels: { team: 'a', tier: 'b', 'spark-role': 'executor' },
    spec: {
      nodeSelector: { zone: 'a', pool: 'spot' },
      tolerations: [{ key: 'spot' }],
      volumes: [{ name: 'data' }],
      schedulerName: 'volcano',
    },
  });
});

it('names a template file, which it cannot see', () => {
  expect(notesOf(spark({}, conf({ 'kubernetes.executor.podTemplateFile': '/t.yaml' })))).toEqual([
    [],
    ["the executor's podTemplateFile in sparkConf"],
  ]);
});

it.each([
  [
    spark({ memory: '4Gi' }),
    'SparkApplication pi: spec.executor.memory: "4Gi" is not an amount that Spark takes',
  ],
  [spark({}, { memoryOverheadFactor: '10%' }), 'spec.memoryOverheadFactor: "10%" is not a factor'],
  [spark({ coreRequest: 'two' }), 'spec.executor.coreRequest: "two" is not a quantity'],
  [spark({ instance: 2 }), 'spec.executor.instance: unknown field "instance"'],
  [spark({ resources: {} }), 'spec.executor.resources: unknown field "resources"'],
  [spark({ tolerations: [{ operator: 'In', key: 'a' }] }), 'spec.executor.tolerations[0].operator: "In"'],
])('refuses bad application %#', (input, message) => {
  expect(errorOf(input)).toContain(message);
});

it('names a resource that has an amount and no vendor', () => {
  expect(String(notesOf(spark({}, conf({ 'executor.resource.gpu.amount': '8' }))))).toContain(
    'which has no vendor',
  );
});
