import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { findWorkload, workloadSchema } from '#contracts/workload.js';
import { fileLabel, type Manifest, readManifests } from './read.js';

/** The one workload in the files, checked. The documents beside it, Secrets among them, go no further. */
export async function readWorkload(files: string[]): Promise<Manifest> {
  return workloadAmong(await readManifests(files), files);
}

export function workloadAmong(found: { file: string; manifest: Manifest }[], files: string[]): Manifest {
  let document: unknown;
  try {
    ({ document } = findWorkload(found.map(({ manifest }) => manifest)));
  } catch (cause) {
    throw new Error(`${files.map(fileLabel).join(', ')}: ${(cause as Error).message}`, { cause });
  }
  const { file, manifest } = found.find((each) => each.manifest === document) ?? found[0]!;
  const { error } = workloadSchema.safeParse(manifest);
  if (error) throw new Error(`${file}: ${describeFieldErrors(fieldErrors(error))}`);
  return manifest;
}
