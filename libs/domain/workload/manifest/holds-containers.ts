import type { ManifestDocument } from './documents.js';
import { type Field, isComposite } from './field.js';

/** Whether there are containers at any depth, other than in `except`. */
export function holdsContainers(field: Field, ...except: Field[]): boolean {
  return holds(listsContainers, field, except);
}

/** An operator's kind, such as a database cluster, often states no more of its pods than this. */
export function holdsRequests({ isBuiltIn, root }: ManifestDocument): boolean {
  return !isBuiltIn && holds(statesRequests, root, []);
}

function holds(
  isWanted: (value: Record<string, unknown>) => boolean,
  field: Field,
  except: Field[],
): boolean {
  // JSON can nest deeper than recursion could follow.
  const waiting = [field.value].filter(isComposite);
  const skipped = except.map(({ value }) => value);
  for (let value = waiting.pop(); value; value = waiting.pop()) {
    if (skipped.includes(value)) {
      // Only once: with a YAML alias, the same object can be a second template.
      skipped.splice(skipped.indexOf(value), 1);
    } else if (Array.isArray(value)) {
      for (const item of value) if (isComposite(item)) waiting.push(item);
    } else {
      if (isWanted(value)) return true;
      for (const name in value) {
        const inner = value[name];
        if (isComposite(inner)) waiting.push(inner);
      }
    }
  }
  return false;
}

/** A step of an Argo Workflow has a single `container`. */
function listsContainers({ containers, container }: Record<string, unknown>): boolean {
  return (
    (Array.isArray(containers) && isComposite(containers[0])) ||
    (isComposite(container) && typeof container.image === 'string')
  );
}

function statesRequests({ requests, limits }: Record<string, unknown>): boolean {
  return [requests, limits].some((list) => isComposite(list) && (list.cpu ?? list.memory) !== undefined);
}
