// The variable and the functions that Kubernetes gives a device selector, on top of the library's standard CEL.
import { Environment, EvaluationError } from '@marcbachmann/cel-js';
import { RE2JS, RE2JSException } from 're2js';
import semver from 'semver';
import { quoted } from '../../invalid-input.js';
import { isQuantity, parseQuantity } from '../../kubernetes/quantity.js';
import { getOrCreate } from '../../lookup.js';
import { WorkMeter } from './work-meter.js';

const NANO = 1_000_000_000n;
const MAX_PATTERN_LENGTH = 512;
const WORK_PER_INSTRUCTION = 20;

export class Quantity {
  constructor(readonly nanos: bigint) {}
}

export class Semver {
  constructor(readonly version: semver.SemVer) {}
}

export class CelDevice {
  constructor(
    readonly driver: string,
    readonly attributes: Map<string, Map<string, unknown>>,
    readonly capacity: Map<string, Map<string, unknown>>,
  ) {}
}

/** The library passes functions no context, and evaluation is synchronous, so the current run's is kept here. */
let run = { meter: new WorkMeter(0), patterns: new Map<string, RE2JS>() };
let shared: Environment | undefined;

export function withMeter<T>(meter: WorkMeter, evaluate: () => T): T {
  run = { meter, patterns: new Map() };
  try {
    return evaluate();
  } finally {
    run.patterns.clear();
  }
}

export function environment(): Environment {
  if (shared) return shared;
  shared = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerType('Quantity', Quantity)
    .registerType('Semver', Semver)
    .registerType('Device', {
      ctor: CelDevice,
      fields: {
        driver: 'string',
        attributes: 'map<string, map<string, dyn>>',
        capacity: 'map<string, map<string, Quantity>>',
      },
    })
    .registerVariable('device', 'Device');
  addOrder(shared, 'Quantity', (a: Quantity, b: Quantity) => Math.sign(Number(a.nanos - b.nanos)));
  addOrder(shared, 'Semver', (a: Semver, b: Semver) => a.version.compare(b.version));
  for (const [signature, handler] of Object.entries(FUNCTIONS)) shared.registerFunction(signature, handler);
  return shared;
}

export function quantityOf(text: string): Quantity {
  return isQuantity(text) ? new Quantity(parseQuantity(text)) : fail(`${quoted(text)} is not a quantity`);
}

export function semverOf(text: string, normalize = false): Semver {
  return new Semver(parseVersion(text, normalize) ?? fail(`${quoted(text)} is not a semantic version`));
}

/** To normalize is to read `v1.02` as `1.2.0`. */
function parseVersion(text: string, normalize = false): semver.SemVer | null {
  if (!normalize) return /^\d\S*$/.test(text) ? semver.parse(text) : null;
  const [major = '', minor = '0', ...rest] = text.replace(/^v/, '').split('.');
  const parts = [major, minor, rest.length > 0 ? rest.join('.') : '0'];
  return parseVersion(parts.map((part) => part.replace(/^0+(?=\d)/, '')).join('.'));
}

function addOrder<T>(to: Environment, type: string, compare: (a: T, b: T) => number): void {
  to.registerFunction(`${type}.compareTo(${type}): int`, (a: T, b: T) => BigInt(compare(a, b)))
    .registerFunction(`${type}.isGreaterThan(${type}): bool`, (a: T, b: T) => compare(a, b) > 0)
    .registerFunction(`${type}.isLessThan(${type}): bool`, (a: T, b: T) => compare(a, b) < 0)
    .registerOperator(`${type} == ${type}`, (a: T, b: T) => compare(a, b) === 0);
}

function fail(message: string): never {
  throw new EvaluationError(message);
}

/** The library's own `matches` uses JavaScript's engine, which has another syntax and can take exponential time. */
function matcherOf(pattern: string, text: string): ReturnType<RE2JS['matcher']> {
  const { meter, patterns } = run;
  meter.spend(pattern.length > MAX_PATTERN_LENGTH ? Infinity : 1);
  const program = getOrCreate(patterns, pattern, () => {
    try {
      const compiled = RE2JS.compile(pattern);
      meter.spend(compiled.programSize() * WORK_PER_INSTRUCTION);
      return compiled;
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      meter.spend(pattern.length * WORK_PER_INSTRUCTION);
      return fail(error.message);
    }
  });
  meter.spend((program.programSize() * text.length) >> 2);
  return program.matcher(text);
}

function joined(parts: string[], separator = ''): string {
  run.meter.spend(parts.length * separator.length);
  return parts.join(separator);
}

function contains(list: unknown[], item: unknown): boolean {
  run.meter.spend(list.length);
  if (typeof item === 'object') throw new TypeError('sets of anything but strings, numbers and booleans');
  return list.includes(item);
}

const includesAll = (a: unknown[], b: unknown[]): boolean => b.every((item) => contains(a, item));

/** rewrite.ts puts in the calls of those whose name has an underscore. */
const FUNCTIONS: Record<string, (...args: never[]) => unknown> = {
  'quantity(string): Quantity': quantityOf,
  'isQuantity(string): bool': isQuantity,
  'Quantity.isInteger(): bool': ({ nanos }: Quantity) => nanos % NANO === 0n,
  'Quantity.asInteger(): int': ({ nanos }: Quantity) =>
    nanos % NANO === 0n ? nanos / NANO : fail('the quantity is not an integer'),
  'Quantity.asApproximateFloat(): double': ({ nanos }: Quantity) => Number(nanos) / Number(NANO),
  'Quantity.add(Quantity): Quantity': (a: Quantity, b: Quantity) => new Quantity(a.nanos + b.nanos),
  'Quantity.add(int): Quantity': (a: Quantity, b: bigint) => new Quantity(a.nanos + b * NANO),
  'Quantity.sub(Quantity): Quantity': (a: Quantity, b: Quantity) => new Quantity(a.nanos - b.nanos),
  'Quantity.sub(int): Quantity': (a: Quantity, b: bigint) => new Quantity(a.nanos - b * NANO),

  'semver(string): Semver': semverOf,
  'semver(string, bool): Semver': semverOf,
  'isSemver(string): bool': (text: string) => parseVersion(text) !== null,
  'isSemver(string, bool): bool': (text: string, normalize: boolean) =>
    parseVersion(text, normalize) !== null,
  'Semver.major(): int': ({ version }: Semver) => BigInt(version.major),
  'Semver.minor(): int': ({ version }: Semver) => BigInt(version.minor),
  'Semver.patch(): int': ({ version }: Semver) => BigInt(version.patch),

  'string.bounded_matches(string): bool': (text: string, pattern: string) => matcherOf(pattern, text).find(),
  'string.find(string): string': (text: string, pattern: string) => {
    const matcher = matcherOf(pattern, text);
    return matcher.find() ? matcher.group() : '';
  },
  'list<string>.bounded_join(): string': joined,
  'list<string>.bounded_join(string): string': joined,
  'string.replace(string, string): string': (text: string, from: string, to: string) =>
    joined(from === '' ? ['', ...text, ''] : text.split(from), to),
  'string.charAt(int): string': (text: string, at: bigint) =>
    [...text, ''][Number(at)] ?? fail(`index out of range: ${at}`),

  'sets_contains(list, list): bool': includesAll,
  'sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) => includesAll(a, b) && includesAll(b, a),
  'sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) => b.some((item) => contains(a, item)),

  'metered_value(A): A': (value: unknown) => {
    run.meter.spendOn(value);
    return value;
  },
  'metered_start(int): bool': (length: bigint) => {
    run.meter.spend(run.meter.errorWork + 2 + (Number(length) >> 3));
    return true;
  },
  'metered_end(A): A': (value: unknown) => {
    run.meter.spent -= run.meter.isOver ? 0 : run.meter.errorWork;
    return value;
  },
};
