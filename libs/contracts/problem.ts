import { z } from 'zod';
import { SECTIONS } from '#domain/snapshot/sections.js';
import { pathText } from '#domain/workload/manifest/field.js';

/** RFC 9457. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  message: z
    .string()
    .optional()
    .describe('On the route for Argo CD, which shows this field: the detail again.'),
  errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  resend: z.array(z.enum(SECTIONS)).optional().describe('The snapshot sections that the hub needs whole.'),
});

export type Problem = z.infer<typeof problemSchema>;
export type FieldError = NonNullable<Problem['errors']>[number];

export const MAX_FIELD_ERRORS = 10;

/** The first few of a failed validation's issues, each with a path such as `nodes.items[3].metadata.name`. */
export function fieldErrors(error: z.ZodError): FieldError[] {
  return error.issues.slice(0, MAX_FIELD_ERRORS).map((issue) => ({
    field: pathText(issue.path).slice(0, 1024),
    message: messageOf(issue),
  }));
}

export function messageOf(issue: z.core.$ZodIssue): string {
  return ((issue.code === 'invalid_key' && issue.issues[0]) || issue).message.slice(0, 1024);
}

export function describeFieldErrors(errors: FieldError[]): string {
  return errors.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('; ');
}
