import type { ApplicationSet } from '#contracts/application-set.js';

/** Such as `east=3`, or the cluster alone where nothing was divided. */
export function shareTexts(shares: ApplicationSet['clusters']): string[] {
  return shares.map(({ cluster, replicas, copies = replicas }) =>
    copies ? `${cluster}=${copies}` : cluster,
  );
}
