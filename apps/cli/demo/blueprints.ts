// The made-up fleet that `hub --demo` shows.
import type { Labels } from '#domain/kubernetes/objects.js';

export interface Workload {
  namespace: string;
  app: string;
  milliCpu: number;
  memoryMi: number;
  gpus?: number;
  priority?: number;
}

export interface Pool {
  name: string;
  size: number;
  /** Makes it a pool of the cluster's autoscaler. */
  maxSize?: number;
  cores: number;
  memoryGi: number;
  gpu?: { product: string; count: number };
  /** The share of the pool that is requested, on average. Above 1, pods are left pending. */
  load: number;
  workloads: Workload[];
}

export interface Blueprint {
  name: string;
  labels: Labels & { region: string };
  version: string;
  zones: number;
  pools: Pool[];
  autoscaler?: 'karpenter' | 'cluster-autoscaler';
  /** Whether its first node is NotReady and its second cordoned. */
  underRepair?: boolean;
  /** Whether its pod list fails now and then. */
  flaky?: boolean;
}

const SERVICES: Workload[] = [
  { namespace: 'shop', app: 'storefront', milliCpu: 1000, memoryMi: 2048 },
  { namespace: 'shop', app: 'checkout', milliCpu: 500, memoryMi: 1024 },
  { namespace: 'shop', app: 'catalog', milliCpu: 750, memoryMi: 3072 },
  { namespace: 'payments', app: 'ledger', milliCpu: 2000, memoryMi: 6144 },
  { namespace: 'platform', app: 'gateway', milliCpu: 250, memoryMi: 512 },
  { namespace: 'search', app: 'indexer', milliCpu: 3000, memoryMi: 10_240 },
];
const DATA: Workload[] = [
  { namespace: 'data', app: 'kafka', milliCpu: 4000, memoryMi: 32_768 },
  { namespace: 'data', app: 'postgres', milliCpu: 6000, memoryMi: 49_152 },
  { namespace: 'data', app: 'cache', milliCpu: 1000, memoryMi: 16_384 },
];
const BATCH: Workload[] = [
  { namespace: 'analytics', app: 'spark-executor', milliCpu: 7000, memoryMi: 24_576 },
  { namespace: 'analytics', app: 'report', milliCpu: 2000, memoryMi: 8192, priority: -10 },
  { namespace: 'ci', app: 'runner', milliCpu: 4000, memoryMi: 12_288, priority: -10 },
];
const INFERENCE: Workload[] = [{ namespace: 'ml', app: 'ranker', milliCpu: 6000, memoryMi: 24_576, gpus: 1 }];
const TRAINING: Workload[] = [
  { namespace: 'ml', app: 'pretrain', milliCpu: 88_000, memoryMi: 819_200, gpus: 8 },
  { namespace: 'ml', app: 'finetune', milliCpu: 20_000, memoryMi: 163_840, gpus: 2 },
  { namespace: 'research', app: 'notebook', milliCpu: 8000, memoryMi: 65_536, gpus: 1, priority: -10 },
];

/** By namespace. */
export const TEAMS: Record<string, string> = {
  shop: 'commerce',
  payments: 'commerce',
  search: 'commerce',
  data: 'data',
  analytics: 'data',
  ml: 'ml',
  research: 'ml',
};

const POOLS = {
  general: { cores: 16, memoryGi: 64, workloads: SERVICES },
  small: { cores: 4, memoryGi: 16, workloads: SERVICES },
  highmem: { cores: 32, memoryGi: 256, workloads: DATA },
  batch: { cores: 64, memoryGi: 256, workloads: BATCH },
  inference: { cores: 48, memoryGi: 192, gpu: { product: 'NVIDIA-L4', count: 4 }, workloads: INFERENCE },
  training: { cores: 96, memoryGi: 1024, gpu: { product: 'NVIDIA-H100', count: 8 }, workloads: TRAINING },
};

function pool(name: keyof typeof POOLS, size: number, load: number, maxSize?: number): Pool {
  return { name, size, maxSize, load, ...POOLS[name] };
}

export const BLUEPRINTS: Blueprint[] = [
  {
    name: 'demo-prod-us-east',
    labels: { env: 'prod', region: 'us-east' },
    version: 'v1.34.3',
    zones: 3,
    pools: [pool('general', 72, 0.7, 120), pool('highmem', 12, 0.6, 24), pool('inference', 6, 0.6, 12)],
    autoscaler: 'karpenter',
  },
  {
    name: 'demo-prod-us-west',
    labels: { env: 'prod', region: 'us-west' },
    version: 'v1.34.3',
    zones: 3,
    pools: [pool('general', 42, 0.45), pool('highmem', 6, 0.5)],
    underRepair: true,
  },
  {
    name: 'demo-prod-eu-west',
    labels: { env: 'prod', region: 'eu-west' },
    version: 'v1.33.7',
    zones: 3,
    pools: [pool('general', 36, 1.1)],
  },
  {
    name: 'demo-prod-ap-south',
    labels: { env: 'prod', region: 'ap-south' },
    version: 'v1.33.7',
    zones: 2,
    pools: [pool('general', 20, 0.58), pool('inference', 4, 0.4)],
    flaky: true,
  },
  {
    name: 'demo-ml-training',
    labels: { env: 'prod', region: 'us-central', team: 'ml' },
    version: 'v1.34.1',
    zones: 2,
    pools: [pool('general', 6, 0.35), pool('training', 32, 0.72)],
  },
  {
    name: 'demo-batch',
    labels: { env: 'prod', region: 'eu-north', team: 'data' },
    version: 'v1.34.1',
    zones: 2,
    pools: [pool('batch', 24, 0.78, 40)],
    autoscaler: 'cluster-autoscaler',
  },
  {
    name: 'demo-staging',
    labels: { env: 'staging', region: 'us-east' },
    version: 'v1.35.0',
    zones: 3,
    pools: [pool('general', 12, 0.28), pool('inference', 1, 0.3)],
  },
  {
    name: 'demo-edge-berlin',
    labels: { env: 'edge', region: 'eu-central' },
    version: 'v1.32.11',
    zones: 1,
    pools: [pool('small', 5, 0.5)],
  },
];
