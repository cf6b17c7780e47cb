import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { ParsedSimulationRequest } from '#contracts/simulation.js';
import { Scratch } from '#domain/fit/feasible-nodes.js';
import { InvalidInput, quoted } from '#domain/invalid-input.js';
import {
  type ClusterSimulation,
  MAX_CLUSTER_SCENARIOS,
  simulateCluster,
} from '#domain/simulation/cluster-simulation.js';
import { type Lose, lossesIn } from '#domain/simulation/losses.js';
import type { Steps } from '#domain/steps.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import type { FleetView } from '../scope/fleet-view.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { ReservedRoom } from '../reservations/reserved-room.js';
import { TimeSlice } from '../time-slice.js';

const MAX_SCENARIOS = 50_000;
/** Each holds a copy of a cluster's nodes and pods. */
const CLUSTERS_AT_ONCE = 2;

@Injectable()
export class SimulationsService {
  private readonly scratch = new Scratch();
  private readonly inLine = pLimit(CLUSTERS_AT_ONCE);

  constructor(private readonly reserved: ReservedRoom) {}

  async simulate(fleet: FleetView, request: ParsedSimulationRequest): Promise<LongAnswer> {
    const selected = fleet.select(request, Date.now());
    await new TimeSlice().run(this.check(fleet, selected, request.lose));
    return listAnswer({
      field: 'clusters',
      items: this.each(fleet, selected, request),
      advice: ({ name }) => `Name the others in \`clusters\`; the next is ${name}.`,
    });
  }

  private async *each(
    fleet: FleetView,
    clusters: readonly CachedCluster[],
    { lose, include }: ParsedSimulationRequest,
  ): AsyncGenerator<ClusterSimulation & { name: string }> {
    const slice = new TimeSlice();
    for (const cluster of clusters) {
      const { name } = cluster;
      const simulation = await this.inLine(() => {
        const now = Date.now();
        const options = {
          scaleUp: include?.includes('scaleUp') ?? false,
          hasReservations: this.reserved
            .reservationsIn(name, now)
            .some(({ bound, replicas }) => bound < replicas),
          scratch: this.scratch,
        };
        return slice.run(simulateCluster(fleet.latest(cluster).contents(now), lose, options));
      });
      yield { name, ...simulation };
    }
  }

  /** A selector that matches nothing would pass for a loss that every cluster survives. */
  private *check(fleet: FleetView, clusters: readonly CachedCluster[], lose: Lose): Steps {
    let [scenarios, observed] = [0, 0];
    for (const cluster of clusters) {
      const nodes = fleet.latest(cluster).replica.state?.nodes;
      if (!nodes) continue;
      const { length } = lossesIn(nodes, lose);
      if (length > MAX_CLUSTER_SCENARIOS && 'each' in lose) {
        const why = `${quoted(lose.each)} has ${length} values in ${cluster.name}, and the limit is ${MAX_CLUSTER_SCENARIOS}`;
        throw new InvalidInput(why, 'lose.each');
      }
      scenarios += length;
      observed++;
      yield;
    }
    if (scenarios > MAX_SCENARIOS)
      throw new InvalidInput(
        `that is ${scenarios} scenarios, and the limit is ${MAX_SCENARIOS}: select fewer clusters`,
        'lose',
      );
    if (scenarios > 0 || observed === 0) return;
    throw 'each' in lose
      ? new InvalidInput(`no node of the selected clusters has the label ${quoted(lose.each)}`, 'lose.each')
      : new InvalidInput(
          `${quoted(lose.nodeSelector.text)} matches no node of the selected clusters`,
          'lose.nodeSelector',
        );
  }
}
