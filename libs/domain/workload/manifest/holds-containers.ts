import { type Field, isComposite } from './field.js';

/** Whether there are containers at any depth, other than in `except`. */
export function holdsContainers(field: Field, except?: Field): boolean {
  // JSON can nest deeper than recursion could follow.
  const waiting = [field.value].filter(isComposite);
  let skipped = except?.value;
  for (let value = waiting.pop(); value; value = waiting.pop()) {
    if (value === skipped) {
      // Only once: with a YAML alias, the same object can be a second template.
      skipped = undefined;
    } else if (Array.isArray(value)) {
      for (const item of value) if (isComposite(item)) waiting.push(item);
    } else {
      if (listsContainers(value)) return true;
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
