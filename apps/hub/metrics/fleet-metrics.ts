import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { CLUSTER_FIGURES } from '#domain/summary/resource-figures.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { HubMetrics } from './hub-metrics.js';

type Series = [labels: Record<string, string>, value: number];

/** The figures that age apart, by the name of each in the `figures` label. */
const AGED = [
  ['nodes', 'nodes'],
  ['resources', 'table'],
] as const;

function unitOf(resource: string): string {
  if (resource === 'cpu') return 'core';
  return /^(memory$|ephemeral-storage$|hugepages-)/.test(resource) ? 'byte' : 'integer';
}

/** The fleet's figures, read from memory at each scrape. One that has never been observed has no series. */
@Injectable()
export class FleetMetrics {
  constructor(
    private readonly fleet: FleetCache,
    private readonly metrics: HubMetrics,
  ) {
    for (const figure of CLUSTER_FIGURES) {
      this.gauge(
        // Prometheus keeps the suffix _total for counters.
        `resource_${figure === 'total' ? 'capacity' : figure}`,
        `The ${figure} amount of a resource.`,
        ['resource', 'unit'],
        ({ record }) =>
          Object.entries(record.summary?.resources ?? {}).map(([resource, figures]) => [
            { resource, unit: unitOf(resource) },
            Number(parseFormatted(figures[figure])) / (resource === 'cpu' ? 1000 : 1),
          ]),
      );
    }
    for (const [name, help, count] of [
      ['nodes', 'Node objects.', 'all'],
      ['ready_nodes', 'Nodes that are Ready.', 'ready'],
    ] as const) {
      this.gauge(name, help, [], ({ record: { summary } }) =>
        summary?.nodeCounts ? [[{}, summary.nodeCounts[count]]] : [],
      );
    }
    this.gauge(
      'condition',
      "1 for a condition's status, 0 for the others.",
      ['condition', 'status'],
      (member, now) =>
        member
          .document(now)
          .conditions.flatMap(({ type, status: actual }) =>
            ['True', 'False', 'Unknown'].map((status): Series => [
              { condition: type, status },
              Number(status === actual),
            ]),
          ),
    );
    this.gauge(
      'age_seconds',
      'Time since the figures were observed.',
      ['figures'],
      ({ observationTimes }, now) =>
        AGED.flatMap(([figures, aspect]): Series[] => {
          const time = observationTimes[aspect];
          return time === undefined ? [] : [[{ figures }, (now - time) / 1000]];
        }),
    );
    this.gauge('stale', '1 while the figures are stale.', ['figures'], (member, now) =>
      AGED.filter(([, aspect]) => member.ageOf(aspect, now)).map(([figures, aspect]) => [
        { figures },
        Number(member.isStale(aspect, now)),
      ]),
    );
    this.gauge(
      'heartbeat_age_seconds',
      'Time since the last snapshot.',
      [],
      ({ observationTimes: { heartbeat } }, now) =>
        heartbeat === undefined ? [] : [[{}, (now - heartbeat) / 1000]],
    );
  }

  private gauge(
    name: string,
    help: string,
    labels: string[],
    read: (member: CachedCluster, now: number) => Series[],
  ): void {
    const gauge = new Gauge({
      name: `fleetgauge_cluster_${name}`,
      help,
      labelNames: ['cluster', ...labels],
      registers: [this.metrics.registry],
      collect: (): void => {
        const now = Date.now();
        gauge.reset();
        for (const member of this.fleet.list()) {
          for (const [values, value] of read(member, now))
            gauge.set({ cluster: member.name, ...values }, value);
        }
      },
    });
  }
}
