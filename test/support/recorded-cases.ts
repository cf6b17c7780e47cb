import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { REPOSITORY } from './programs.js';

export const RECORDED_CASES = ['classic-40', 'mixed-20', 'mixed-40'];

interface SchedulerAnswers {
  kubernetes: string;
  nodes: Record<string, Record<'allocatable' | 'requested', Record<string, number>>>;
  workloads: { name: string; template: Record<string, unknown>; replicasBound: number }[];
}

/** A generated cluster with classes, volumes and devices, and kube-scheduler's answers for workloads that use them. */
export function recordedObjects() {
  const folder = join(REPOSITORY, 'test/cases/objects-18');
  const dump = gunzipSync(readFileSync(join(folder, 'cluster.json.gz'))).toString();
  const { workloads } = JSON.parse(readFileSync(join(folder, 'scheduler.json'), 'utf8')) as {
    workloads: {
      name: string;
      manifests: object[];
      replicasBound: number;
      replicasBoundWithPreemption?: number;
    }[];
  };
  return { folder, objects: (JSON.parse(dump) as { items: object[] }).items, workloads };
}

/** A generated cluster as kubectl printed it, with kube-scheduler's own answers. */
export function recordedCase(name: string) {
  const folder = join(REPOSITORY, 'test/cases', name);
  const list = <Item>(file: string) =>
    JSON.parse(gunzipSync(readFileSync(join(folder, file))).toString()) as { items: Item[] };
  return {
    folder,
    nodes: list<Node>('nodes.json.gz'),
    pods: list<Pod>('pods.json.gz'),
    scheduler: JSON.parse(readFileSync(join(folder, 'scheduler.json'), 'utf8')) as SchedulerAnswers,
  };
}
