import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { ClusterNode, pageQuery } from '#contracts/cluster.js';
import type { NodeDetails } from '#contracts/usage.js';
import { oldestAge } from '#domain/cluster/cluster-contents.js';
import { quoted } from '#domain/invalid-input.js';
import { gapsInPools, poolsOf } from '#domain/node-pools/cluster-pools.js';
import { poolDocument } from '#domain/node-pools/pool-document.js';
import { pendingList } from '#domain/pending/pending-list.js';
import { timeSlicedGpus } from '#domain/summary/node-findings.js';
import { podsOnNode } from '#domain/usage/node-pods.js';
import type { ResourceList } from '#domain/kubernetes/objects.js';
import { CORDONED, labelsOf, type NodeInfo, READY, VIRTUAL } from '#domain/cluster/node-info.js';
import { atLeastZero, formatAmount } from '#domain/kubernetes/quantity.js';
import { type Amounts, formatAmounts } from '#domain/kubernetes/pod-requests.js';
import { labelsMatcher } from '#domain/selection/cluster-filter.js';
import { sortedEntries } from '#domain/ordering.js';
import type { Steps } from '#domain/steps.js';
import { Fitter, RESERVED_UNKNOWN } from '../fit/fitter.js';
import type { FleetView } from '../scope/fleet-view.js';
import { emptyList, listAnswer, type LongAnswer } from '../http/answers.js';
import { decodeContinue, encodeContinue } from '../http/paging.js';
import { HttpProblem } from '../http/problem.js';
import { TimeSlice } from '../time-slice.js';

const NO_FIGURES = 'No snapshot with both nodes and pods has arrived yet.';

export type NodeListQuery = z.output<typeof pageQuery>;

/** The lists that a cluster holds. One that has never been observed is empty, has no age, and says why. */
@Injectable()
export class ContentsService {
  constructor(private readonly fitter: Fitter) {}

  nodes(fleet: FleetView, cluster: string, query: NodeListQuery): Promise<LongAnswer> {
    return new TimeSlice().run(this.listNodes(fleet, cluster, query));
  }

  node(fleet: FleetView, cluster: string, name: string): Promise<NodeDetails> {
    return new TimeSlice().run(this.findNode(fleet, cluster, name));
  }

  nodePools(fleet: FleetView, cluster: string): LongAnswer {
    const contents = fleet.get(cluster).contents(Date.now());
    const { state } = contents;
    if (!state) return emptyList(NO_FIGURES);
    const { gaps, used } = gapsInPools(contents);
    return listAnswer({
      items: poolsOf(contents).map((pool) => poolDocument(pool, state.value)),
      rest: () => ({ ...oldestAge(state, ...used), warnings: gaps }),
    });
  }

  pending(fleet: FleetView, cluster: string): LongAnswer {
    const { state: observed } = fleet.get(cluster).contents(Date.now());
    if (!observed) return emptyList(NO_FIGURES);
    const { value: state, ...age } = observed;
    const { items, gated, warnings } = pendingList(state);
    return listAnswer({ items, rest: () => ({ gated, ...age, warnings: [...fleet.warnings, ...warnings] }) });
  }

  apiEnablements(fleet: FleetView, cluster: string): LongAnswer {
    const { apiEnablements } = fleet.get(cluster).contents(Date.now());
    if (!apiEnablements) return emptyList("The cluster's APIs have not been reported yet.");
    const { value, ...age } = apiEnablements;
    return listAnswer({
      items: value.items,
      rest: () => age,
      advice: () => 'Ask the cluster itself for the rest.',
    });
  }

  private *listNodes(fleet: FleetView, cluster: string, query: NodeListQuery): Steps<LongAnswer> {
    const after = decodeContinue(query.continue, z.string()) ?? '';
    const reserved = yield* this.fitter.reservedByNode(fleet.get(cluster), Date.now());
    const { state: observed } = fleet.get(cluster).contents(Date.now());
    if (!observed) return emptyList(NO_FIGURES);

    const { value: state, ...age } = observed;
    const { labelSelector = [] } = query;
    const hasLabels = labelsMatcher(labelSelector);
    return listAnswer({
      // Nodes can go while a long answer is being written, so each is taken now.
      items: Array.from(state.nodes.order, (slot) => ({ slot, node: state.nodes.at(slot)! })),
      selects: ({ node }) => node.name > after && (labelSelector.length === 0 || hasLabels(labelsOf(node))),
      limit: query.limit,
      json: ({ slot, node }) =>
        JSON.stringify(describeNode(node, state.requestsOn(slot), reserved?.get(slot))),
      rest: (last) => ({
        continue: last && encodeContinue(last.node.name),
        ...age,
        warnings: reserved ? [] : [RESERVED_UNKNOWN],
      }),
    });
  }

  private *findNode(fleet: FleetView, cluster: string, name: string): Steps<NodeDetails> {
    const reserved = yield* this.fitter.reservedByNode(fleet.get(cluster), Date.now());
    const { state: observed } = fleet.get(cluster).contents(Date.now());
    const slot = observed?.value.nodes.find(name);
    if (slot === undefined) throw new HttpProblem(404, `no node ${quoted(name)} is known in "${cluster}"`);
    const { value: state, ...age } = observed!;
    return {
      ...describeNode(state.nodes.at(slot)!, state.requestsOn(slot), reserved?.get(slot)),
      pods: podsOnNode(state, slot),
      ...age,
      ...(fleet.namespaces && { warnings: [...fleet.warnings] }),
    };
  }
}

function describeNode(node: NodeInfo, requested: Amounts, reserved?: Amounts): ClusterNode {
  const { name, flags, taints = [], capacity, allocatable } = node;
  const list = (amounts: Iterable<[string, bigint]>): ResourceList =>
    Object.fromEntries(
      Array.from(amounts, ([resource, amount]) => [resource, formatAmount(resource, amount)]),
    );
  const offered = [...allocatable].map(([resource, amount]) => ({
    resource,
    free: amount - (requested.get(resource) ?? 0n),
  }));
  return {
    name,
    labels: labelsOf(node),
    taints,
    ready: (flags & READY) !== 0,
    unschedulable: (flags & CORDONED) !== 0,
    virtual: (flags & VIRTUAL) !== 0,
    capacity: list(capacity),
    allocatable: list(allocatable),
    requested: { ...list(offered.map(({ resource }) => [resource, 0n])), ...list(sortedEntries(requested)) },
    available: list(offered.map(({ resource, free }) => [resource, atLeastZero(free)])),
    reserved: reserved && formatAmounts(reserved),
    timeSliced: timeSlicedGpus([node]),
  };
}
