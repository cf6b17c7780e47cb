// kube-scheduler's search for one pod's devices on one node: the first that suit, in the order that the slices list
// them, going back on a choice only if a later request of the same pod cannot be met.
//
// A pod wants any GPU, and then an H100. The node lists an H100, an A100 and another H100. The first replica takes both
// H100s, so there is no second. With an H100 and two A100s, the first request would give the H100 back for an A100.
import { FAILS, MATCH, NO_MATCH } from './cel/selector.js';
import type { DeviceIndex } from './device-index.js';
import { type Alternative, type Claim, MAX_DEVICES_PER_CLAIM } from './device-plan.js';
import type { NodeDevices } from './node-devices.js';

/** Devices looked at, for one pod set in one cluster. */
const MAX_STEPS = 10_000_000;

export interface PickedDevice {
  position: number;
  claim: Claim;
  alternative: Alternative;
}

export interface Allocated {
  replicas: number;
  picks: PickedDevice[];
  /** What the search for one replica more ended in. kube-scheduler then gives up on the pod for all nodes. */
  error?: string;
}

export class Allocator {
  private steps = 0;
  // The search for one replica.
  private claims: readonly Claim[] = [];
  private node: NodeDevices = { groups: [] };
  private picks: PickedDevice[] = [];
  private error?: string;

  /** `taken` is by id, and is written to. */
  constructor(
    private readonly index: DeviceIndex,
    private readonly taken: Uint8Array,
  ) {}

  /** From then on it finds nothing. */
  get hasGivenUp(): boolean {
    return this.steps > MAX_STEPS;
  }

  /** Takes devices for one replica after another, and for `most` at most. */
  take(claims: readonly Claim[], node: NodeDevices, most: number): Allocated {
    this.claims = claims;
    this.node = node;
    this.error = this.errorBeforeSearch();
    const picks: PickedDevice[] = [];
    let replicas = 0;
    while (replicas < most && !this.error) {
      this.picks = [];
      if (!this.meetRequestsFrom(0, 0)) break;
      for (const pick of this.picks) picks.push(pick);
      // Pods that take nothing for themselves leave the next one the same choice.
      replicas = this.mark(this.picks, 1) ? replicas + 1 : most;
    }
    return { replicas, picks, error: this.error };
  }

  /** As `take`, but leaves the devices free. */
  count(claims: readonly Claim[], node: NodeDevices, most: number): Allocated {
    const allocated = this.take(claims, node, most);
    this.mark(allocated.picks, 0);
    return allocated;
  }

  /** Tells whether any of the picks is for one claim alone. */
  mark(picks: readonly PickedDevice[], isTaken: 0 | 1): boolean {
    let isAnyExclusive = false;
    for (const { position, alternative } of picks) {
      if (alternative.adminAccess) continue;
      this.taken[this.index.ids[position]!] = isTaken;
      isAnyExclusive = true;
    }
    return isAnyExclusive;
  }

  private errorBeforeSearch(): string | undefined {
    const { incompletePool, invalidPool } = this.node;
    for (const { title, requests } of this.claims) {
      let fewestOfClaim = 0;
      for (const alternatives of requests) {
        let fewest = Infinity;
        for (const alternative of alternatives) {
          const { count, verdicts } = alternative;
          const all = count === 'All' ? this.devicesWhere((position) => verdicts[position] !== NO_MATCH) : [];
          if (count === 'All' && (invalidPool ?? incompletePool)) {
            const state = invalidPool ? 'lists a device twice' : 'is incomplete';
            return `${alternative.title} asks for all devices, and pool ${invalidPool ?? incompletePool} ${state}`;
          }
          if (all.some((position) => verdicts[position] === FAILS)) return alternative.error;
          fewest = Math.min(fewest, count === 'All' ? all.length : count);
        }
        fewestOfClaim += fewest;
      }
      if (fewestOfClaim > MAX_DEVICES_PER_CLAIM)
        return `${title} asks for more than ${MAX_DEVICES_PER_CLAIM} devices`;
    }
    return undefined;
  }

  private meetRequestsFrom(claimAt: number, requestAt: number): boolean {
    const claim = this.claims[claimAt];
    if (!claim) return true;
    const alternatives = claim.requests[requestAt];
    if (!alternatives) return this.meetRequestsFrom(claimAt + 1, 0);
    const meetTheRest = (): boolean => this.meetRequestsFrom(claimAt, requestAt + 1);
    let room = MAX_DEVICES_PER_CLAIM;
    for (const pick of this.picks) if (pick.claim === claim) room--;

    for (const alternative of alternatives) {
      if (this.error || this.hasGivenUp) return false;
      const { count, verdicts } = alternative;
      if (count === 'All') {
        const all = this.devicesWhere((position) => verdicts[position] === MATCH);
        if (all.length > 0 && all.length <= room && this.pickAll(all, claim, alternative, meetTheRest))
          return true;
      } else if (count <= room) {
        const free = this.devicesWhere(
          (position) => verdicts[position] !== NO_MATCH && this.isFree(position, claim, alternative),
        );
        if (this.pickSome(free, 0, count, claim, alternative, meetTheRest)) return true;
      }
    }
    return false;
  }

  private pickAll(
    all: number[],
    claim: Claim,
    alternative: Alternative,
    meetTheRest: () => boolean,
  ): boolean {
    const before = this.picks.length;
    const areAllPicked = all.every((position) => {
      if (!this.isFree(position, claim, alternative)) return false;
      if (this.meetsConstraints(position, alternative))
        return this.picks.push({ position, claim, alternative });
      this.error = `${alternative.title} asks for all devices, and they differ in a matchAttribute`;
      return false;
    });
    if (areAllPicked && meetTheRest()) return true;
    this.picks.length = before;
    return false;
  }

  /**
   * kube-scheduler also tries each set of devices in every order, and devices that are alike in turn. Leaving those
   * out finds the same set first.
   */
  private pickSome(
    free: number[],
    from: number,
    wanted: number,
    claim: Claim,
    alternative: Alternative,
    meetTheRest: () => boolean,
  ): boolean {
    if (wanted === 0) return meetTheRest();
    const { invalidPool } = this.node;
    // Where too few are left, the search goes on only for the error that it may run into.
    const end = alternative.error ? free.length : free.length - wanted + 1;
    const tried: number[] = [];
    for (let at = from; at < end; at++) {
      const position = free[at]!;
      if (alternative.verdicts[position] === FAILS) this.error = alternative.error;
      this.steps += 1 + tried.length + this.picks.length;
      if (this.error || this.hasGivenUp) return false;
      if (!this.meetsConstraints(position, alternative)) continue;
      if (tried.some((other) => this.areAlike(position, other))) continue;
      this.picks.push({ position, claim, alternative });
      if (this.pickSome(free, at + 1, wanted - 1, claim, alternative, meetTheRest)) return true;
      this.picks.pop();
      tried.push(position);
    }
    if (invalidPool) this.error ??= `pool ${invalidPool} lists a device twice`;
    return false;
  }

  private devicesWhere(test: (position: number) => boolean): number[] {
    const found: number[] = [];
    for (const { devices } of this.node.groups) {
      this.steps += devices.length;
      for (const position of devices) if (test(position)) found.push(position);
    }
    return found;
  }

  /** Admin access ignores every use of a device but that by its own claim. */
  private isFree(position: number, claim: Claim, { adminAccess }: Alternative): boolean {
    if (!adminAccess && this.taken[this.index.ids[position]!]) return false;
    for (const pick of this.picks)
      if (pick.position === position && (!adminAccess || pick.claim === claim)) return false;
    return true;
  }

  private meetsConstraints(position: number, { constraints }: Alternative): boolean {
    for (const constraint of constraints) {
      const first = this.picks.find(({ alternative }) => alternative.constraints.includes(constraint));
      const code = constraint.codes[position]!;
      if (code < 0 || (first && constraint.codes[first.position] !== code)) return false;
    }
    return true;
  }

  /** Whether no request of the pod can tell the two devices apart. */
  private areAlike(a: number, b: number): boolean {
    return this.claims.every((claim) =>
      claim.requests.every((alternatives) =>
        alternatives.every((alternative) => {
          const { verdicts, constraints } = alternative;
          this.steps += 1 + constraints.length;
          return (
            verdicts[a] === verdicts[b] &&
            constraints.every(({ codes }) => codes[a] === codes[b]) &&
            this.isFree(a, claim, alternative) === this.isFree(b, claim, alternative)
          );
        }),
      ),
    );
  }
}
