/**
 * The pod fields that not every sender reports. Where a snapshot does not declare one, a pod without the field is
 * a pod of which it is unknown: its priority is not 0, and it may well have an owner.
 */
export const CAPABILITIES = [
  'podPriority',
  'podOwner',
  'podConstraints',
  'podNomination',
  'podVolumes',
  'podScheduling',
  'podDevices',
] as const;
export type Capability = (typeof CAPABILITIES)[number];
