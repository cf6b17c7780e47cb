export type Path = (string | number)[];

/** A value in a manifest that has not been validated yet. It knows where it is, so that a message can name it. */
export class Field {
  constructor(
    readonly value: unknown,
    private readonly parent?: Field,
    private readonly step?: string | number,
  ) {}

  /** Its value is undefined if any step on the way is missing. */
  at(...steps: Path): Field {
    return steps.reduce<Field>((outer, step) => {
      const value = outer.has(step) ? (outer.value as Record<string, unknown>)[step] : undefined;
      return new Field(value, outer, step);
    }, this);
  }

  has(step: string | number): boolean {
    return isComposite(this.value) && Object.hasOwn(this.value, step);
  }

  /** To Kubernetes, null is the same as left out. */
  get isSet(): boolean {
    return this.value != null;
  }

  /** Undefined for an empty string, a list or an object. YAML reads some text as a number or a boolean. */
  get text(): string | undefined {
    const { value } = this;
    const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
    return (isScalar && String(value)) || undefined;
  }

  /** kubectl reads YAML 1.1, which has more words for it. */
  get isTrue(): boolean {
    return /^(true|yes|y|on)$/i.test(this.text ?? '');
  }

  /** 0 for anything but a list. */
  get length(): number {
    return Array.isArray(this.value) ? this.value.length : 0;
  }

  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => new Field(item, this, index)) : [];
  }

  /** None for anything but an object. */
  entries(): [string, Field][] {
    if (!isComposite(this.value) || Array.isArray(this.value)) return [];
    return Object.entries(this.value).map(([key, value]) => [key, new Field(value, this, key)]);
  }

  /** In a list of named objects, such as containers. -1 if there is none of that name. */
  indexOfName(name: string): number {
    return Array.isArray(this.value)
      ? this.value.findIndex((item) => isComposite(item) && item.name === name)
      : -1;
  }

  isWithin(outer: Field): boolean {
    return this === outer || (this.parent?.isWithin(outer) ?? false);
  }

  /** The steps to it from an outer field, or from the top of the input. */
  path(from?: Field): Path {
    return this === from || !this.parent ? [] : [...this.parent.path(from), this.step!];
  }
}

/** Whether it is an object or a list. */
export function isComposite(value: unknown): value is Record<string | number, unknown> {
  return typeof value === 'object' && value !== null;
}

/** How many values it holds at any depth. Counting stops once it is past the limit. */
export function sizeOf({ value }: Field, limit: number): number {
  const waiting = [value];
  for (let index = 0; index < waiting.length && waiting.length <= limit; index++) {
    const next = waiting[index];
    if (isComposite(next)) for (const inner of Object.values(next)) waiting.push(inner);
  }
  return waiting.length;
}

/** Such as `spec.containers[0].resources`. */
export function pathText(path: readonly PropertyKey[]): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index > 0 ? '.' : ''}${String(step)}`))
    .join('');
}
