import { descriptorOf, OBJECT_SECTIONS } from '#domain/snapshot/sections.js';

function plurals(mayBeAbsent: boolean): string {
  return OBJECT_SECTIONS.map((name) => descriptorOf(name).resource!)
    .filter((resource) => !resource.only && Boolean(resource.mayBeAbsent) === mayBeAbsent)
    .map(({ plural }) => plural)
    .join();
}

/** kubectl lists nothing if one kind is unknown to the cluster, so those that may be are left to the user. */
export const DUMP_COMMAND = `kubectl get ${plurals(false)} -A -o json`;
export const KINDS_WHERE_SERVED = plurals(true);
