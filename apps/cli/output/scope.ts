import type { Scope } from '#domain/access/scope.js';

export function amountsText(amounts: Record<string, string> = {}): string[] {
  return Object.entries(amounts).map(([resource, amount]) => `${resource}=${amount}`);
}

/** What a token is confined to, a phrase for each limit. */
export function scopeTexts({ clusterSelector, namespaces, maxReserved }: Scope): string[] {
  return [
    ...(clusterSelector ? [`clusters ${clusterSelector}`] : []),
    ...(namespaces ? [`namespaces ${namespaces.join(',')}`] : []),
    ...(maxReserved ? [`reserves up to ${amountsText(maxReserved).join(',')}`] : []),
  ];
}
