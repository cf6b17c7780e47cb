// A cluster's registration as a manifest, which `apply -f` reads and `get clusters -o manifest` prints.
import { z } from 'zod';
import type { DeclaredCluster } from '#contracts/apply.js';
import { registrationSchema } from '#contracts/cluster.js';
import { clusterName, maybe, text } from '#contracts/scalars.js';
import { parsedDocument } from './parsed-document.js';
import type { Manifest } from './read.js';

const API_VERSION = 'fleetgauge/v1';

const clusterDocument = z.strictObject({
  apiVersion: z.literal(API_VERSION, `expected ${API_VERSION}`),
  kind: z.literal('Cluster', 'expected Cluster'),
  // Tools that render manifests add to the metadata.
  metadata: z.strictObject({
    name: text.pipe(clusterName),
    labels: registrationSchema.shape.labels,
    namespace: z.unknown().optional(),
    annotations: z.unknown().optional(),
  }),
  spec: maybe(registrationSchema.omit({ labels: true })),
});

/** Also one that was meant to be, since a cluster that is passed over would be pruned. Other projects have a Cluster too. */
export function isClusterDocument({ apiVersion, kind }: Manifest): boolean {
  const version = typeof apiVersion === 'string' ? apiVersion : '';
  return /^fleetgauge/i.test(version) || (kind === 'Cluster' && !/\..*\//.test(version));
}

export function clusterIn(file: string, manifest: Manifest): DeclaredCluster {
  const { metadata } = parsedDocument(clusterDocument, 'Cluster', file, manifest);
  // As it was written, since the hub reads it by the same rules.
  return { name: metadata.name, labels: metadata.labels, ...(manifest.spec as object) };
}

export function clusterDocumentOf({ name, labels, ...spec }: DeclaredCluster): object {
  const hasSpec = Object.keys(spec).length > 0;
  return { apiVersion: API_VERSION, kind: 'Cluster', metadata: { name, labels }, ...(hasSpec && { spec }) };
}
