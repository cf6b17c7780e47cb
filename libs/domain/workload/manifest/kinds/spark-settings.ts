// Spark works out a pod's requests from its configuration, to which the operator adds the application's fields.
import { InvalidInput, quoted } from '../../../invalid-input.js';
import { type Count, countAt, countFrom } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';

export type SparkRole = 'driver' | 'executor';

const MIN_OVERHEAD_MIB = 384;
const UNITS = 'bkmgtp';

export class SparkSettings {
  private readonly entries: [string, Field][];

  constructor(
    private readonly document: ManifestDocument,
    readonly spec: Field,
  ) {
    this.entries = spec.at('sparkConf').entries();
  }

  /** The key is without `spark.`, here and below. */
  conf(key: string): Field {
    return this.spec.at('sparkConf', `spark.${key}`);
  }

  /** The entries whose keys start so, each with the rest of its key. */
  confUnder(prefix: string): [string, Field][] {
    const start = `spark.${prefix}.`;
    return this.entries
      .filter(([key]) => key.startsWith(start))
      .map(([key, value]) => [key.slice(start.length), value]);
  }

  get dynamicAllocation(): Field | undefined {
    const switches = [this.spec.at('dynamicAllocation', 'enabled'), this.conf('dynamicAllocation.enabled')];
    return switches.find(({ isTrue }) => isTrue);
  }

  /** Dynamic allocation may start with none, but no work is done until there is one. */
  executors(): Count {
    const instances = countAt(this.setting('executor', 'instances'));
    if (!this.dynamicAllocation) return instances;
    const fields = this.spec.at('dynamicAllocation');
    const counts = ['initialExecutors', 'minExecutors'].map((name) => {
      const isOwn = fields.at('enabled').isTrue && fields.at(name).isSet;
      return countAt(isOwn ? fields.at(name) : this.conf(`dynamicAllocation.${name}`));
    });
    return countFrom([instances, ...counts], Math.max(instances.pods, ...counts.map(({ pods }) => pods)));
  }

  cpuRequest(role: SparkRole): Field | string {
    const request = this.setting(role, 'coreRequest', `kubernetes.${role}.request.cores`);
    return firstSet(request, this.setting(role, 'cores')) ?? '1';
  }

  cpuLimit(role: SparkRole): Field {
    return this.setting(role, 'coreLimit', `kubernetes.${role}.limit.cores`);
  }

  /** A 4g Python executor with 1g of PySpark memory: 4096 + floor(0.4 * 4096) + 1024 = 6758Mi. */
  memoryRequest(role: SparkRole): string {
    const heap = this.mebibytes(this.setting(role, 'memory')) ?? 1024;
    const least = this.mebibytes(this.conf(`${role}.minMemoryOverhead`)) ?? MIN_OVERHEAD_MIB;
    const overhead =
      this.mebibytes(this.setting(role, 'memoryOverhead')) ??
      Math.max(Math.floor(this.overheadFactor(role) * heap), least);
    return `${heap + overhead + (role === 'executor' ? this.outsideHeap() : 0)}Mi`;
  }

  /** The operator takes a quantity here too. */
  memoryLimit(role: SparkRole): Field | string {
    const limit = this.spec.at(role, 'memoryLimit');
    if (!limit.isSet) return this.memoryRequest(role);
    return /^\d+[kmgtp]b?$/i.test(limit.text ?? '') ? `${this.mebibytes(limit)}Mi` : limit;
  }

  /** A field of the role comes before the key that it is passed as. */
  private setting(role: SparkRole, name: string, key = `${role}.${name}`): Field {
    return firstSet(this.spec.at(role, name)) ?? this.conf(key);
  }

  private get isPython(): boolean {
    return this.spec.at('type').text === 'Python';
  }

  private overheadFactor(role: SparkRole): number {
    const field = firstSet(
      this.conf(`${role}.memoryOverheadFactor`),
      this.conf('kubernetes.memoryOverheadFactor'),
      this.spec.at('memoryOverheadFactor'),
    );
    if (!field) return this.isPython || this.spec.at('type').text === 'R' ? 0.4 : 0.1;
    if (/^\d{0,3}\.?\d{1,20}$/.test(field.text ?? '')) return Number(field.text);
    throw this.invalid(field, 'a factor, such as 0.1');
  }

  private outsideHeap(): number {
    const offHeap =
      this.conf('memory.offHeap.enabled').isTrue && this.mebibytes(this.conf('memory.offHeap.size'), 'b');
    const python = this.isPython && this.mebibytes(this.conf('executor.pyspark.memory'));
    return (offHeap || 0) + (python || 0);
  }

  /** The JVM's units are binary: `512m` is 512Mi. */
  private mebibytes(field: Field, bareUnit = 'm'): number | undefined {
    if (!field.isSet) return undefined;
    const [, digits, unit = bareUnit] =
      /^(\d{1,15})([bkmgtp])?b?$/.exec(field.text?.trim().toLowerCase() ?? '') ?? [];
    if (!digits) throw this.invalid(field, 'an amount that Spark takes, such as 512m or 4g');
    return Math.floor(Number(digits) * 1024 ** (UNITS.indexOf(unit) - UNITS.indexOf('m')));
  }

  private invalid(field: Field, expected: string): InvalidInput {
    return new InvalidInput(
      `${this.document.titleOf(field)}: ${quoted(field.text ?? '')} is not ${expected}`,
    );
  }
}

function firstSet(...fields: Field[]): Field | undefined {
  return fields.find(({ isSet }) => isSet);
}
