import { EvaluationError, ParseError, TypeError as CelTypeError } from '@marcbachmann/cel-js';
import type { Device, DeviceAttribute } from '../../kubernetes/device-objects.js';
import { getOrCreate } from '../../lookup.js';
import { CelDevice, environment, quantityOf, semverOf, withMeter } from './environment.js';
import { rewrite } from './rewrite.js';
import { WorkMeter } from './work-meter.js';

/** As in Kubernetes. */
export const MAX_EXPRESSION_LENGTH = 10 * 1024;
/** For all the selectors of one pod set in one cluster. */
export const MAX_SELECTOR_WORK = 2_000_000;
export const TOO_MUCH_WORK = 'it would take too long';

const WORK_PER_PARSED_CHARACTER = 10;
const WORK_PER_DEVICE = 3;
const WORK_PER_EVALUATION = 60;
const WORK_PER_ERROR = 500;

export const NO_MATCH = 0;
export const MATCH = 1;
/** The expression gives an error for this device. */
export const FAILS = 2;

export interface PublishedDevice {
  driver: string;
  device: Device;
}

/** What a selector makes of a list of devices. It has either `verdicts` or `unsupported`. */
export interface Selection {
  verdicts?: Uint8Array;
  /** Why the first device that FAILS does. */
  error?: string;
  /** Why the expression could not be evaluated here, though Kubernetes may be able to. */
  unsupported?: string;
  work: number;
}

export function select(expression: string, devices: readonly PublishedDevice[]): Selection {
  if (expression.length > MAX_EXPRESSION_LENGTH) return { unsupported: 'it is too long', work: 0 };
  const meter = new WorkMeter(MAX_SELECTOR_WORK);
  try {
    return { ...withMeter(meter, () => evaluateOnEach(expression, devices, meter)), work: meter.spent };
  } catch (error) {
    // Whatever a user's expression makes the library throw, such as a stack overflow, is the expression's fault.
    return { unsupported: meter.isOver ? TOO_MUCH_WORK : messageOf(error), work: meter.spent };
  }
}

function evaluateOnEach(
  expression: string,
  devices: readonly PublishedDevice[],
  meter: WorkMeter,
): Pick<Selection, 'verdicts' | 'error'> {
  meter.spend(expression.length * WORK_PER_PARSED_CHARACTER + devices.length * WORK_PER_DEVICE);
  const { text, reads } = rewrite(environment().parse(expression).ast);
  meter.errorWork = WORK_PER_ERROR + (text.length >> 2);
  const program = environment().parse(text);
  const checked = program.check();
  if (!checked.valid) throw checked.error!;

  let error: string | undefined;
  const evaluate = (each: PublishedDevice): number => {
    meter.spend(WORK_PER_EVALUATION + (expression.length >> 2));
    try {
      const result: unknown = program({ device: celDeviceOf(each, reads) });
      if (typeof result !== 'boolean') throw new EvaluationError('the result is not a bool');
      return result ? MATCH : NO_MATCH;
    } catch (thrown) {
      if (!(thrown instanceof EvaluationError)) throw thrown;
      error ??= messageOf(thrown);
      meter.spend(meter.errorWork);
      return FAILS;
    }
  };
  // Devices differ in a serial number or two. In what a selector reads, thousands of them are alike.
  const known = new Map<string, number>();
  const isRead = readsName(reads);
  const verdicts = Uint8Array.from(devices, (each) =>
    reads ? getOrCreate(known, keyOf(each, isRead), () => evaluate(each)) : evaluate(each),
  );
  meter.spend(0);
  return { verdicts, error };
}

function messageOf(error: unknown): string {
  const isCel =
    error instanceof EvaluationError || error instanceof ParseError || error instanceof CelTypeError;
  return (isCel ? error.summary : String((error as Error).message)).replaceAll('bounded_', '').slice(0, 200);
}

function readsName(reads: ReadonlySet<string> | undefined): (name: string) => boolean {
  const known = new Map<string, boolean>();
  return (name) => getOrCreate(known, name, () => !reads || reads.has(name.slice(name.indexOf('/') + 1)));
}

function keyOf(
  { driver, device: { attributes, capacity } }: PublishedDevice,
  isRead: (name: string) => boolean,
): string {
  let key = driver;
  for (const name in attributes) if (isRead(name)) key += `\n${name}=${attributeKey(attributes[name]!)}`;
  for (const name in capacity) if (isRead(name)) key += `\n${name}:${capacity[name]!.value}`;
  return key;
}

/** Equal for attributes of the same type and value. Undefined for one whose value was not kept. */
export function attributeKey({ int, bool, string, version }: DeviceAttribute): string | undefined {
  if (string !== undefined) return `s${string.length} ${string}`;
  return version === undefined ? (int ?? bool)?.toString() : `v${version}`;
}

function celDeviceOf({ driver, device }: PublishedDevice, reads: ReadonlySet<string> | undefined): CelDevice {
  return new CelDevice(
    driver,
    byDomain(device.attributes, driver, reads, ({ int, bool, string, version }) =>
      version !== undefined ? semverOf(version) : int !== undefined ? BigInt(int) : (bool ?? string),
    ),
    byDomain(device.capacity, driver, reads, ({ value = '0' }) => quantityOf(value)),
  );
}

/** A name without a domain is in the driver's. Any other domain reads as an empty map. */
function byDomain<Value>(
  values: Record<string, Value> | undefined,
  driver: string,
  reads: ReadonlySet<string> | undefined,
  convert: (value: Value) => unknown,
): Map<string, Map<string, unknown>> {
  const domains = new Map<string, Map<string, unknown>>();
  for (const name in values) {
    const slash = name.indexOf('/');
    const id = name.slice(slash + 1);
    const value = !reads || reads.has(id) ? convert(values[name]!) : undefined;
    if (value === undefined) continue;
    getOrCreate(domains, slash < 0 ? driver : name.slice(0, slash), () => new Map<string, unknown>()).set(
      id,
      value,
    );
  }
  // The library takes no subclass of Map.
  const find = domains.get.bind(domains);
  domains.get = (domain) => find(domain) ?? new Map<string, unknown>();
  return domains;
}
