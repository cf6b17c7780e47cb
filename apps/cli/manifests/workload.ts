import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { workloadSchema } from '#contracts/workload.js';
import { type Choice, chooseWorkloads } from '#domain/workload/manifest/choose.js';
import { documentsOf, type ManifestDocument } from '#domain/workload/manifest/documents.js';
import { documentsFor, manifestOf } from '#domain/workload/manifest/picked-documents.js';
import { type Survey, surveyOf } from '#domain/workload/manifest/survey.js';
import { boundedWarnings } from '#domain/workload/written-workload.js';
import { fileLabel, type Manifest, readManifests } from './read.js';

export interface PickedWorkload {
  /** Its own documents and the claims and classes beside them, checked. The others, Secrets among them, go no further. */
  workload: object;
  /** About the documents that are left out. */
  warnings: string[];
}

export async function readWorkload(files: string[], picks?: string[]): Promise<PickedWorkload> {
  return new ManifestFiles(await readManifests(files), files).workload(picks);
}

/** The documents of some files. Its errors name the file. */
export class ManifestFiles {
  readonly survey: Survey;

  constructor(
    private readonly found: { file: string; manifest: Manifest }[],
    private readonly files: string[],
  ) {
    this.survey = surveyOf(documentsOf(found.map(({ manifest }) => manifest)));
  }

  workload(picks?: string[]): PickedWorkload {
    const { workloads, warnings } = this.choose(picks);
    const documents = documentsFor(workloads, this.survey);
    const workload = manifestOf(documents);
    const { error } = workloadSchema.safeParse(workload);
    if (error) {
      const files = new Set(documents.map((document) => this.fileOf(document)));
      throw new Error(`${[...files].join(', ')}: ${describeFieldErrors(fieldErrors(error))}`);
    }
    return { workload, warnings: boundedWarnings(warnings) };
  }

  fileOf({ root }: ManifestDocument): string {
    return this.found[root.path()[0] as number]!.file;
  }

  private choose(picks?: string[]): Choice {
    try {
      return chooseWorkloads(this.survey, picks);
    } catch (cause) {
      throw new Error(`${this.files.map(fileLabel).join(', ')}: ${(cause as Error).message}`, {
        cause,
      });
    }
  }
}
