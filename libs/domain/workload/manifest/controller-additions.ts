import { podRequests } from '../../kubernetes/pod-requests.js';
import { parseAmount } from '../../kubernetes/quantity.js';
import { withDefaultRequests } from '../pod-resources.js';
import type { TemplateSpec } from '../pod-template.js';
import type { FoundPodSet, Notes } from './reader.js';

/** What a controller adds to a pod by its own settings, which no manifest shows. Named only where it would matter. */
export function controllerAdditions({ initContainer, getsPorts }: FoundPodSet, spec: TemplateSpec): Notes {
  return [
    initContainer && raisedBy(initContainer, spec),
    getsPorts &&
      spec.hostNetwork &&
      'hostNetwork: the ports that the controller adds, which may allow one pod a node',
  ];
}

function raisedBy(
  { name, requests }: NonNullable<FoundPodSet['initContainer']>,
  spec: TemplateSpec,
): string | false {
  const own = podRequests({ spec: withDefaultRequests(spec) });
  const higher = Object.entries(requests)
    .filter(([resource, amount]) => parseAmount(resource, amount) > (own.get(resource) ?? 0n))
    .map(([resource, amount]) => `${resource}=${amount}`);
  return (
    higher.length > 0 &&
    `init container: ${name}, which the controller adds, by default with ${higher.join(', ')}`
  );
}
