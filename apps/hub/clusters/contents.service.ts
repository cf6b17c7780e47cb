import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { ClusterNode, pageQuery } from '#contracts/cluster.js';
import type { ResourceList } from '#domain/kubernetes/objects.js';
import { CORDONED, READY, VIRTUAL } from '#domain/cluster/node-columns.js';
import type { NodeTable } from '#domain/cluster/node-table.js';
import { formatAmount } from '#domain/kubernetes/quantity.js';
import type { SparseAmounts } from '#domain/cluster/sparse-amounts.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { emptyList, listAnswer, type LongAnswer } from '../http/answers.js';
import { decodeContinue, encodeContinue } from '../http/paging.js';

export type NodeListQuery = z.output<typeof pageQuery>;

/** The lists that a cluster holds. One that has never been observed is empty, has no age, and says why. */
@Injectable()
export class ContentsService {
  constructor(private readonly fleet: FleetCache) {}

  nodes(cluster: string, query: NodeListQuery): LongAnswer {
    const after = decodeContinue(query.continue, z.string()) ?? '';
    const { table: observed } = this.fleet.get(cluster).contents(Date.now());
    if (!observed) return emptyList('No snapshot with both nodes and pods has arrived yet.');

    const { value: table, ...age } = observed;
    const { names } = table.nodes;
    const mask = table.nodes.matching(query.labelSelector ?? []);
    const matching = [...names.keys()].filter((node) => mask[node] && names[node]! > after);
    return listAnswer({
      items: matching,
      limit: query.limit,
      json: (node) => JSON.stringify(describeNode(table, node)),
      rest: (last) => ({ continue: last === undefined ? undefined : encodeContinue(names[last]), ...age }),
    });
  }

  apiEnablements(cluster: string): LongAnswer {
    const { apiEnablements } = this.fleet.get(cluster).contents(Date.now());
    if (!apiEnablements) return emptyList("The cluster's APIs have not been reported yet.");
    const { value: items, ...age } = apiEnablements;
    return listAnswer({ items, rest: () => age, advice: () => 'Ask the cluster itself for the rest.' });
  }
}

function describeNode(table: NodeTable, node: number): ClusterNode {
  const { nodes } = table;
  const flags = nodes.flags[node]!;
  const present = (columns: ReadonlyMap<string, SparseAmounts>): string[] =>
    [...columns.keys()].filter((resource) => columns.get(resource)?.at(node) !== undefined);
  const amounts = (resources: string[], amountOf: (resource: string) => bigint | undefined): ResourceList =>
    Object.fromEntries(
      resources.map((resource) => [resource, formatAmount(resource, amountOf(resource) ?? 0n)]),
    );
  const offered = present(nodes.allocatable);
  return {
    name: nodes.names[node]!,
    labels: nodes.labelsOf(node),
    taints: nodes.taintsOf(node),
    ready: (flags & READY) !== 0,
    unschedulable: (flags & CORDONED) !== 0,
    virtual: (flags & VIRTUAL) !== 0,
    capacity: amounts(present(nodes.capacity), (resource) => nodes.capacity.get(resource)?.at(node)),
    allocatable: amounts(offered, (resource) => nodes.allocatable.get(resource)?.at(node)),
    requested: amounts([...offered, ...present(table.requested)], (resource) =>
      table.requested.get(resource)?.at(node),
    ),
    available: amounts(offered, (resource) => table.availableOn(node, resource)),
  };
}
