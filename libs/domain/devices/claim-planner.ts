import type { ObjectList } from '../cluster/object-list.js';
import { quoted } from '../invalid-input.js';
import type { ClaimSpec, Device, DeviceClass, ExactRequest } from '../kubernetes/device-objects.js';
import { getOrCreate } from '../lookup.js';
import { FAILS, MATCH, MAX_SELECTOR_WORK, NO_MATCH, type Selection, TOO_MUCH_WORK } from './cel/selector.js';
import type { DeviceIndex } from './device-index.js';
import type { Alternative, Claim, Constraint } from './device-plan.js';

/** What a device may have that is behind a feature gate, and what the count makes of it. */
const GATED_FIELDS: [isUsed: (device: Device) => unknown, note: string][] = [
  [
    (device) => device.consumesCounters,
    'consumesCounters: partitions of one device count as separate devices',
  ],
  [
    (device) => device.allowMultipleAllocations,
    'allowMultipleAllocations: each device counts as serving one claim',
  ],
  [(device) => device.bindingConditions, 'bindingConditions: each device counts as ready'],
  [isTainted, 'taints: a tainted device counts only for a request that has tolerations'],
];

const gatedPositions = new WeakMap<DeviceIndex, number[]>();

type Verdicts = Pick<Alternative, 'verdicts' | 'error' | 'isGuess'>;

/** Works out which of a cluster's devices the requests of one pod select. Their classes have to exist. */
export class ClaimPlanner {
  private work = 0;
  private readonly selections = new Map<string, Selection>();
  private readonly verdictsByRequest = new Map<string, Verdicts>();

  constructor(
    private readonly index: DeviceIndex,
    private readonly classes: ObjectList<DeviceClass>,
    private readonly notEvaluated: Set<string>,
  ) {}

  claim(title: string, { devices: { requests = [], constraints = [] } = {} }: ClaimSpec): Claim {
    const matching = constraints.flatMap(({ matchAttribute, requests: names = [] }) => {
      if (matchAttribute && this.afford(this.index.devices.length))
        return [{ names, codes: this.index.attributeCodes(matchAttribute) }];
      this.notEvaluated.add(
        `${title}: ${matchAttribute ? `matchAttribute: ${TOO_MUCH_WORK}` : 'any constraint but matchAttribute'}`,
      );
      return [];
    });
    return {
      title,
      requests: requests.map(({ name, exactly, firstAvailable = [] }) => {
        if (firstAvailable.slice(1).some(({ allocationMode }) => allocationMode === 'All'))
          this.notEvaluated.add(
            `${title}: kube-scheduler 1.34 may take other devices for an All that is not first in firstAvailable`,
          );
        return (exactly ? [exactly] : firstAvailable).map((each) => {
          const fullName = exactly ? name : `${name}/${each.name}`;
          const applying = matching.filter(
            ({ names }) => names.length === 0 || names.includes(name) || names.includes(fullName),
          );
          return this.alternative(`${title}, request ${fullName}`, each, applying);
        });
      }),
    };
  }

  alternative(title: string, request: ExactRequest, constraints: Constraint[] = []): Alternative {
    const {
      deviceClassName = '',
      selectors = [],
      allocationMode,
      count,
      adminAccess = false,
      tolerations = [],
    } = request;
    if (request.capacity) this.notEvaluated.add(`${title}: capacity.requests; each device counts whole`);
    const expressions = [...(this.classes.get(deviceClassName)?.spec?.selectors ?? []), ...selectors].map(
      ({ cel }) => cel?.expression ?? '',
    );
    const tolerates = tolerations.length > 0;
    const { verdicts, error, isGuess } = getOrCreate(
      this.verdictsByRequest,
      JSON.stringify([tolerates, deviceClassName, selectors]),
      () => this.withGatedFields(this.selectedByAll(expressions), tolerates),
    );
    return {
      title,
      verdicts,
      error: error && `${title}: ${error}`,
      isGuess,
      count: allocationMode === 'All' ? 'All' : count || 1,
      adminAccess,
      constraints,
    };
  }

  /** A selector is evaluated only on the devices that those before it matched, so only there can it fail. */
  private selectedByAll(expressions: string[]): Verdicts {
    const verdicts = new Uint8Array(this.index.devices.length).fill(MATCH);
    let error: string | undefined;
    let isGuess = false;
    for (const expression of expressions) {
      const selection = this.selection(expression);
      if (!selection.verdicts) {
        this.notEvaluated.add(
          `device selector ${quoted(expression)} cannot be evaluated, so fit takes it to match: ${selection.unsupported}`,
        );
        isGuess = true;
        continue;
      }
      for (let position = 0; position < verdicts.length; position++) {
        if (verdicts[position] !== MATCH) continue;
        verdicts[position] = selection.verdicts[position]!;
        if (verdicts[position] === FAILS)
          error ??= `selector ${quoted(expression)} fails: ${selection.error}`;
      }
    }
    return { verdicts, error, isGuess };
  }

  /** Results that the index has cached are charged too, so that an answer does not depend on what was asked before. */
  private selection(expression: string): Selection {
    if (!this.afford(this.index.devices.length >> 4)) return { unsupported: TOO_MUCH_WORK, work: 0 };
    return getOrCreate(this.selections, expression, () => {
      const selection = this.index.selection(expression);
      this.work += selection.work;
      return selection;
    });
  }

  private afford(work: number): boolean {
    return (this.work += work) <= MAX_SELECTOR_WORK;
  }

  private withGatedFields(selected: Verdicts, tolerates: boolean): Verdicts {
    const { devices } = this.index;
    const gated = getOrCreate(gatedPositions, this.index, () =>
      [...devices.keys()].filter((position) =>
        GATED_FIELDS.some(([isUsed]) => isUsed(devices[position]!.device)),
      ),
    );
    for (const position of gated) {
      if (selected.verdicts[position] !== MATCH) continue;
      const { device } = devices[position]!;
      for (const [isUsed, note] of GATED_FIELDS)
        if (isUsed(device)) this.notEvaluated.add(`devices with ${note}`);
      if (!tolerates && isTainted(device)) selected.verdicts[position] = NO_MATCH;
    }
    return selected;
  }
}

function isTainted({ taints = [] }: Device): boolean {
  return taints.some(({ effect }) => effect === 'NoSchedule' || effect === 'NoExecute');
}
