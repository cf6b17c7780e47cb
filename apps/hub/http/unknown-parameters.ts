import type { FastifyRequest } from 'fastify';
import { quoted } from '#domain/invalid-input.js';

const MAX_NAMED = 5;

/** A misspelt selector would otherwise widen an answer in silence. */
export function unknownParameterWarnings(request: FastifyRequest): string[] {
  if (!request.url.includes('?')) return [];
  const known = request.routeOptions.config.queryParameters;
  if (!known) return [];
  const unknown = Object.keys(request.query as object).filter((name) => !known.includes(name));
  const advice = `This route takes ${known.length > 0 ? known.join(', ') : 'none'}.`;
  const warnings = unknown
    .slice(0, MAX_NAMED)
    .map((name) => `The query parameter ${quoted(name)} is unknown and was ignored. ${advice}`);
  if (unknown.length > MAX_NAMED) warnings.push(`So were ${unknown.length - MAX_NAMED} more.`);
  return warnings;
}

/** The value of a Warning header as the Kubernetes API server writes it. Headers hold only ASCII. */
export function warningHeader(text: string): string {
  return `299 - ${JSON.stringify(text.replace(/[^ -~]/g, '?'))}`;
}
