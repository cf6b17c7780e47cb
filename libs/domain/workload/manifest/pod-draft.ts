import { Field, isComposite, type Path } from './field.js';

/** A value as it was written, or an object or a list that has been opened to change what it holds. */
type Part = Field | Map<string | number, Part> | Part[];

/**
 * A pod template on its way through a controller, which puts it together from several places. Each value remembers
 * where it was written, so that a fault in it is reported there. The manifest itself is never changed.
 *
 * A value of the wrong type is never merged away: it stays or is put in, for validation to report.
 */
export class PodDraft {
  /** A list of one, so that the template is replaced like any other part. */
  private readonly top: Part[];

  constructor(private readonly template: Field) {
    this.top = [template];
  }

  /** What is at the path by now. */
  at(...path: Path): Field {
    const [part, rest] = this.follow(path);
    return (part instanceof Field ? part : new Field(valueOf(part))).at(...rest);
  }

  /** Where the value at the path was written. For one that the controller made, the template. */
  originOf(path: Path): Field {
    const [part, rest] = this.follow(path);
    if (part instanceof Field && part.path().length > 0) return part.at(...rest);
    return this.template.isSet ? this.template.at(...path) : this.template;
  }

  /** Takes a field of a manifest, or a plain value. One that is not set changes nothing. */
  set(path: Path, value: unknown): void {
    const field = value instanceof Field ? value : new Field(value);
    if (field.isSet) this.replace(path, () => field);
  }

  /** Sets each key of an object, and keeps the others. */
  merge(path: Path, object: Field): void {
    if (!isComposite(object.value) || Array.isArray(object.value)) return this.set(path, object);
    for (const [key, value] of object.entries()) this.set([...path, key], value);
  }

  /** Adds the items of a list. Each takes the place of an item that has its name. */
  add(path: Path, list: Field | Field[]): void {
    if (list instanceof Field && !Array.isArray(list.value)) return this.set(path, list);
    const added = list instanceof Field ? list.items() : list;
    const names = new Set(added.map(nameOf).filter(Boolean));
    this.replace(path, (part) => {
      const items = opened(part, []);
      return Array.isArray(items) ? [...items.filter((item) => !names.has(nameOf(item))), ...added] : items;
    });
  }

  private replace(path: Path, change: (part: Part | undefined) => Part): void {
    let [holder, key]: [Exclude<Part, Field>, string | number] = [this.top, 0];
    for (const step of path) {
      const inner = opened(childOf(holder, key), typeof step === 'number' ? [] : new Map());
      if (inner instanceof Field) return;
      put(holder, key, inner);
      [holder, key] = [inner, step];
    }
    put(holder, key, change(childOf(holder, key)));
  }

  /** The last part on the path, and the steps that are left. */
  private follow(path: Path): [Part, Path] {
    let part = this.top[0]!;
    for (const [index, step] of path.entries()) {
      const inner = part instanceof Field ? undefined : childOf(part, step);
      if (!inner) return [part, path.slice(index)];
      part = inner;
    }
    return [part, []];
  }
}

/** Still a Field if it is not of the same type as `empty`. */
function opened(part: Part | undefined, empty: Exclude<Part, Field>): Part {
  if (!(part instanceof Field)) return part ?? empty;
  if (!part.isSet) return empty;
  if (!isComposite(part.value) || Array.isArray(part.value) !== Array.isArray(empty)) return part;
  return Array.isArray(empty) ? part.items() : new Map(part.entries());
}

function childOf(holder: Exclude<Part, Field>, key: string | number): Part | undefined {
  return Array.isArray(holder) ? holder[key as number] : holder.get(key);
}

function put(holder: Exclude<Part, Field>, key: string | number, part: Part): void {
  if (Array.isArray(holder)) holder[key as number] = part;
  else holder.set(key, part);
}

function valueOf(part: Part): unknown {
  if (part instanceof Field) return part.value;
  if (Array.isArray(part)) return part.map(valueOf);
  return Object.fromEntries([...part].map(([key, inner]) => [key, valueOf(inner)]));
}

function nameOf(part: Part): string | undefined {
  return (part instanceof Field ? part : new Field(valueOf(part))).at('name').text;
}
