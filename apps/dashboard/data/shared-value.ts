import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside any component, and renders the ones that `use` it when it changes. */
export class SharedValue<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(private value: T) {}

  get(): T {
    return this.value;
  }

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  use(): T {
    const [, listener] = useState(this.value);
    useLayoutEffect(() => {
      this.listeners.add(listener);
      listener(this.value);
      return () => void this.listeners.delete(listener);
    }, []);
    return this.value;
  }
}
