import { InvalidInput, quoted } from '../invalid-input.js';
import type { HyperNode, HyperNodeMember, Requirement } from '../kubernetes/objects.js';
import { requirementsOf } from '../kubernetes/label-selector.js';
import type { Steps } from '../steps.js';
import { NamePattern } from './name-pattern.js';

const MAX_MEMBERS = 5000;
/** Patterns and label selectors each cost a pass over every node. */
const MAX_SEARCHES = 64;

/** Chooses by name, among nodes or among groups. */
export interface NameChoice {
  exact: string[];
  patterns: NamePattern[];
}

export interface Members {
  nodes: NameChoice;
  selectors: Requirement[][];
  groups: NameChoice;
}

/** Volcano finds no node by an empty `labelMatch`, and finds a HyperNode only by its exact name. */
export function isIgnoredByVolcano({
  type,
  selector: { exactMatch, regexMatch, labelMatch } = {},
}: HyperNodeMember): boolean {
  if (exactMatch) return false;
  if (type === 'HyperNode') return Boolean(regexMatch ?? labelMatch);
  return !regexMatch && labelMatch !== undefined && requirementsOf(labelMatch).length === 0;
}

/** For a cluster's own HyperNode, which must hold the nodes that its Volcano would give a job. */
export function asVolcanoReadsIt(hyperNode: HyperNode): HyperNode {
  const { spec } = hyperNode;
  // NodeGroupCache knows a definition by its identity.
  if (!spec?.members?.some(isIgnoredByVolcano)) return hyperNode;
  return {
    ...hyperNode,
    spec: { ...spec, members: spec.members.filter((each) => !isIgnoredByVolcano(each)) },
  };
}

/** Throws InvalidInput for a bad member or pattern. */
export function* checkMembers(members: readonly HyperNodeMember[]): Steps {
  for (const pattern of patternsOf(readMembers(members))) yield pattern.check();
}

export function patternsOf({ nodes, groups }: Members): NamePattern[] {
  return [...nodes.patterns, ...groups.patterns];
}

/** Throws InvalidInput for a bad member. The patterns, which are slow to compile, are not checked yet. */
export function readMembers(members: readonly HyperNodeMember[]): Members {
  if (members.length > MAX_MEMBERS) throw new InvalidInput(`at most ${MAX_MEMBERS} members`, 'members');
  if (members.filter(({ selector }) => selector?.regexMatch ?? selector?.labelMatch).length > MAX_SEARCHES) {
    throw new InvalidInput(`at most ${MAX_SEARCHES} members with a regexMatch or labelMatch`, 'members');
  }
  const read: Members = {
    nodes: { exact: [], patterns: [] },
    selectors: [],
    groups: { exact: [], patterns: [] },
  };
  members.forEach(({ type, selector: { exactMatch, regexMatch, labelMatch } = {} }, index) => {
    const field = `members[${index}]`;
    if (type !== 'Node' && type !== 'HyperNode') {
      throw new InvalidInput(`${quoted(type)} is neither Node nor HyperNode`, `${field}.type`);
    }
    if ([exactMatch, regexMatch, labelMatch].filter(Boolean).length !== 1) {
      throw new InvalidInput(
        'needs exactly one of exactMatch, regexMatch and labelMatch',
        `${field}.selector`,
      );
    }
    const choice = type === 'Node' ? read.nodes : read.groups;
    if (exactMatch) choice.exact.push(exactMatch.name);
    if (regexMatch)
      choice.patterns.push(new NamePattern(regexMatch.pattern, `${field}.selector.regexMatch.pattern`));
    if (!labelMatch) return;
    if (type !== 'Node') throw new InvalidInput('selects nodes only', `${field}.selector.labelMatch`);
    read.selectors.push(requirementsOf(labelMatch));
  });
  return read;
}
