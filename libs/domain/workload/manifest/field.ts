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

  /** 0 for anything but a list. */
  get length(): number {
    return Array.isArray(this.value) ? this.value.length : 0;
  }

  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => new Field(item, this, index)) : [];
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

/** Such as `spec.containers[0].resources`. */
export function pathText(path: readonly PropertyKey[]): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index > 0 ? '.' : ''}${String(step)}`))
    .join('');
}
