import { z } from 'zod';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { maybe, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';

const volume = z.looseObject({ name: text }).transform(({ name, ...sources }) => ({
  name,
  sources: Object.keys(sources)
    .filter((source) => sources[source] != null)
    .slice(0, 1)
    .map((source) => source.slice(0, 64)),
}));

export const podVolumes = maybe(z.array(volume).max(256));

const claimTemplates = maybe(
  z.array(z.object({ metadata: maybe(z.object({ name: maybe(text) })) })).max(100),
);

/** Adds the volumes of a StatefulSet's claim templates. */
export function withVolumeClaims(
  template: WorkloadTemplate,
  { document, parse }: TemplateSource,
): WorkloadTemplate {
  const claims = (
    parse(claimTemplates, document.root.at('spec', 'volumeClaimTemplates'), document) ?? []
  ).map(({ metadata }) => ({ name: metadata?.name ?? '', sources: ['volumeClaimTemplates'] }));
  return { ...template, spec: { ...template.spec, volumes: [...(template.spec.volumes ?? []), ...claims] } };
}
