import { RE2JS, RE2JSException } from 're2js';
import { InvalidInput, quoted } from '../invalid-input.js';
import type { HyperNodeMember, Requirement } from '../kubernetes/objects.js';
import { requirementsOf } from '../kubernetes/label-selector.js';

const MAX_MEMBERS = 5000;
/** Patterns and label selectors each cost a pass over every node. */
const MAX_SEARCHES = 64;
const MAX_PATTERN_LENGTH = 256;
/** A short pattern can repeat its way to a long program, which every name is then run through. */
const MAX_PATTERN_INSTRUCTIONS = 1000;

/** Chooses by name, among nodes or among groups. */
export interface NameChoice {
  exact: string[];
  patterns: RE2JS[];
}

export interface Members {
  nodes: NameChoice;
  selectors: Requirement[][];
  groups: NameChoice;
}

/** Checks a HyperNode's members and compiles their patterns. */
export function compileMembers(members: readonly HyperNodeMember[]): Members {
  if (members.length > MAX_MEMBERS) throw new InvalidInput(`at most ${MAX_MEMBERS} members`, 'members');
  if (members.filter(({ selector }) => selector?.regexMatch ?? selector?.labelMatch).length > MAX_SEARCHES) {
    throw new InvalidInput(`at most ${MAX_SEARCHES} members with a regexMatch or labelMatch`, 'members');
  }
  const compiled: Members = {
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
    const choice = type === 'Node' ? compiled.nodes : compiled.groups;
    if (exactMatch) choice.exact.push(exactMatch.name);
    if (regexMatch)
      choice.patterns.push(compilePattern(regexMatch.pattern, `${field}.selector.regexMatch.pattern`));
    if (!labelMatch) return;
    if (type !== 'Node') throw new InvalidInput('selects nodes only', `${field}.selector.labelMatch`);
    compiled.selectors.push(requirementsOf(labelMatch));
  });
  return compiled;
}

function compilePattern(pattern: string, field: string): RE2JS {
  if (pattern.length === 0 || pattern.length > MAX_PATTERN_LENGTH) {
    throw new InvalidInput(`a pattern has 1 to ${MAX_PATTERN_LENGTH} characters`, field);
  }
  try {
    const compiled = RE2JS.compile(pattern);
    if (compiled.programSize() <= MAX_PATTERN_INSTRUCTIONS) return compiled;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new InvalidInput(`${quoted(pattern)} is not an RE2 pattern: ${error.message}`, field);
  }
  throw new InvalidInput(
    `${quoted(pattern)} expands to more than ${MAX_PATTERN_INSTRUCTIONS} instructions`,
    field,
  );
}
