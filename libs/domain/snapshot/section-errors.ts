// The failures of a section that mean more to the hub than "try again".
import type { KubernetesResource } from './section-descriptor.js';
import type { SectionError, SectionName } from './sections.js';

/** The sender is set not to collect the section. The hub forgets what it had of it, which would only grow older. */
export const DISABLED = 'Disabled';

/** The snapshot does not mention the section: its sender is older than it, or pushes a dump that lacks the kind. */
export const NOT_REPORTED = 'NotReported';

export function notReported(name: SectionName): SectionError {
  return { reason: NOT_REPORTED, message: `The snapshot has no ${name}.` };
}

/** Such objects exist, but their fields are not where they are looked for. */
export function unsupportedVersion({ version }: KubernetesResource, found: string): SectionError {
  return { reason: 'UnsupportedVersion', message: `they are of ${found}, and only ${version} is read` };
}
