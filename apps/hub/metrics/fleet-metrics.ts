import { Injectable } from '@nestjs/common';
import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { CLUSTER_FIGURES, type ClusterFigures, DEVICE_FIGURES } from '#domain/summary/resource-figures.js';
import type { FleetView } from '../scope/fleet-view.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { CHUNK_LENGTH } from '../http/answers.js';
import { TimeSlice } from '../time-slice.js';
import { clusterLabels } from './cluster-labels.js';
import { escapedLabel, exportedResources, resourceLabels } from './exported-resources.js';

/** The labels after `cluster`, as text with a comma in front of each, and the value. */
type Series = [labels: string, value: number];

interface Scraped {
  cluster: CachedCluster;
  now: number;
  resources: [string, ClusterFigures][];
  omittedResources: number;
}

interface Gauge {
  name: string;
  help: string;
  read(scraped: Scraped): Series[];
}

/** The figures that age apart, by the name of each in the `figures` label. */
const AGED = [
  ['nodes', 'nodes'],
  ['resources', 'table'],
] as const;

const single = (value: number | undefined): Series[] => (value === undefined ? [] : [['', value]]);

function deviceGauge(
  label: string,
  list: 'drivers' | 'classes',
  figure: (typeof DEVICE_FIGURES)[number],
): Gauge {
  return {
    name: `${label}_devices${figure === 'total' ? '' : `_${figure}`}`,
    help: `The ${figure} DRA devices of a ${label}.`,
    read: ({ cluster, now }) =>
      Object.entries(cluster.document(now).devices?.[list] ?? {}).flatMap(
        ([name, { [figure]: count }]): Series[] =>
          count === undefined ? [] : [[`,${label}="${escapedLabel(name)}"`, count]],
      ),
  };
}

/** One series for a cluster that has devices. */
function ofDevices(
  cluster: CachedCluster,
  now: number,
  read: (age: { observationTime?: string; stale?: boolean }) => number,
): Series[] {
  const { devices } = cluster.document(now);
  return devices && Object.keys(devices.drivers).length > 0 ? [[',figures="devices"', read(devices)]] : [];
}

const GAUGES: Gauge[] = [
  ...CLUSTER_FIGURES.map((figure): Gauge => ({
    // Prometheus keeps the suffix _total for counters.
    name: `resource_${figure === 'total' ? 'capacity' : figure}`,
    help: `The ${figure} amount of a resource.`,
    read: ({ resources }) =>
      resources.flatMap(([resource, { [figure]: amount }]): Series[] =>
        amount === undefined
          ? []
          : [[resourceLabels(resource), Number(parseFormatted(amount)) / (resource === 'cpu' ? 1000 : 1)]],
      ),
  })),
  {
    name: 'labels',
    help: "Always 1. It carries the cluster's labels, for joins.",
    read: ({ cluster }) => [[clusterLabels(cluster.record.labels), 1]],
  },
  {
    name: 'overcommitted_nodes',
    help: 'Nodes whose pods request more than they have allocatable.',
    read: ({ cluster, now }) =>
      single(cluster.replica.state && (cluster.document(now).overcommitted?.nodeCount ?? 0)),
  },
  ...(['shares', 'cards'] as const).map((figure): Gauge => ({
    name: `time_sliced_${figure}`,
    help: `The ${figure} of GPUs that are shared by time-slicing.`,
    read: ({ cluster, now }) =>
      Object.entries(cluster.document(now).timeSliced ?? {}).map(([resource, sums]) => [
        resourceLabels(resource),
        sums[figure],
      ]),
  })),
  ...DEVICE_FIGURES.flatMap((figure) => [
    deviceGauge('driver', 'drivers', figure),
    deviceGauge('class', 'classes', figure),
  ]),
  {
    name: 'omitted_resources',
    help: 'Resources whose series were left out, to keep a scrape within its size.',
    read: ({ cluster, omittedResources }) => single(cluster.record.summary?.resources && omittedResources),
  },
  {
    name: 'nodes',
    help: 'Node objects.',
    read: ({ cluster }) => single(cluster.record.summary?.nodeCounts?.all),
  },
  {
    name: 'ready_nodes',
    help: 'Nodes that are Ready.',
    read: ({ cluster }) => single(cluster.record.summary?.nodeCounts?.ready),
  },
  {
    name: 'condition',
    help: "1 for a condition's status, 0 for the others.",
    read: ({ cluster, now }) =>
      cluster
        .document(now)
        .conditions.flatMap(({ type, status: actual }) =>
          ['True', 'False', 'Unknown'].map((status): Series => [
            `,condition="${type}",status="${status}"`,
            Number(status === actual),
          ]),
        ),
  },
  {
    name: 'age_seconds',
    help: 'Time since the figures were observed.',
    read: ({ cluster, now }) => [
      ...AGED.flatMap(([figures, aspect]): Series[] => {
        const time = cluster.observationTimes[aspect];
        return time === undefined ? [] : [[`,figures="${figures}"`, (now - time) / 1000]];
      }),
      ...ofDevices(cluster, now, ({ observationTime }) => (now - Date.parse(observationTime!)) / 1000),
    ],
  },
  {
    name: 'stale',
    help: '1 while the figures are stale.',
    read: ({ cluster, now }) => [
      ...AGED.filter(([, aspect]) => cluster.observationTimes[aspect] !== undefined).map(
        ([figures, aspect]): Series => [`,figures="${figures}"`, Number(cluster.isStale(aspect, now))],
      ),
      ...ofDevices(cluster, now, ({ stale }) => Number(stale)),
    ],
  },
  {
    name: 'heartbeat_age_seconds',
    help: 'Time since the last snapshot.',
    read({ cluster, now }) {
      const { heartbeat } = cluster.observationTimes;
      return single(heartbeat === undefined ? undefined : (now - heartbeat) / 1000);
    },
  },
];

/**
 * The fleet's figures, read from memory at each scrape. One that has never been observed has no series. They are
 * written here because prom-client renders in one go, which would stall the process on a large fleet.
 */
@Injectable()
export class FleetMetrics {
  /** Prometheus's text format, in chunks. */
  async *text(fleet: FleetView): AsyncGenerator<string> {
    const slice = new TimeSlice();
    const clusters = await exportedResources(fleet.list());
    let chunk = '';
    for (const gauge of GAUGES) {
      const name = `fleetgauge_cluster_${gauge.name}`;
      chunk += `\n# HELP ${name} ${gauge.help}\n# TYPE ${name} gauge\n`;
      for (const { cluster, resources, omittedResources } of clusters) {
        for (const [labels, value] of gauge.read({ cluster, resources, omittedResources, now: Date.now() })) {
          chunk += `${name}{cluster="${cluster.name}"${labels}} ${value}\n`;
        }
        if (chunk.length >= CHUNK_LENGTH) {
          yield chunk;
          chunk = '';
        }
        if (slice.isOver) await slice.next();
      }
    }
    yield chunk;
  }
}
