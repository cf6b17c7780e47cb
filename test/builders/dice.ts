/** A linear congruential generator: the same seed gives the same cluster on every machine. */
export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 2_654_435_761) >>> 0;
  }

  between(least: number, most: number) {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return least + Math.floor((this.state / 2 ** 32) * (most - least + 1));
  }

  pick<const T>(...choices: T[]) {
    return choices[this.between(0, choices.length - 1)]!;
  }

  /** The value `percent` times in a hundred, otherwise undefined. */
  maybe<T>(percent: number, make: () => T) {
    return this.between(1, 100) <= percent ? make() : undefined;
  }

  list<T>(least: number, most: number, make: (index: number) => T) {
    return Array.from({ length: this.between(least, most) }, (_unused, index) => make(index));
  }
}
