import { z } from 'zod';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { maybe, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';

export const podResourceClaims = maybe(z.array(z.object({ name: text })).max(100));

export function withDeviceClaims(template: WorkloadTemplate, _source: TemplateSource): WorkloadTemplate {
  return template;
}
