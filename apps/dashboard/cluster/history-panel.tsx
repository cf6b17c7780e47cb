import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { hubTime } from '../data/clock.js';
import { hub } from '../data/hub-client.js';
import { useOption } from '../data/route.js';
import { Choice } from '../parts/controls.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { HistoryChart } from './history-chart.js';
import { periodsOf } from './periods.js';

const HOURS = { '1h': 1, '6h': 6, '24h': 24, '7d': 168, '30d': 720 };
const RANGES = Object.keys(HOURS) as (keyof typeof HOURS)[];

export function HistoryPanel({ cluster, resources }: { cluster: Cluster; resources: string[] }): JSX.Element {
  const range = useOption('range', RANGES, '24h');
  const answer = useAnswer(range, cluster, async () => {
    const { items } = await hub.getHistory(cluster.name, `${HOURS[range]}h`);
    // The clock is read once a second, and may be that much behind the newest sample.
    const now = hubTime.get() + 1000;
    return periodsOf(items, now - HOURS[range] * 3_600_000, now);
  });
  return (
    <Panel
      title="History"
      note={
        <span class="legend">
          <span class="key requested">Requested</span>
          <span class="key allocatable">Allocatable</span>
          <span class="key stale">Stale</span>
        </span>
      }
      controls={<Choice label="Range" param="range" options={RANGES} value={range} />}
    >
      <Awaited answer={answer}>
        {(periods) =>
          periods.length === 0 ? (
            <Empty>Nothing has been recorded yet.</Empty>
          ) : (
            <div class="charts">
              {resources.map((resource) => (
                <HistoryChart key={resource} resource={resource} periods={periods} />
              ))}
            </div>
          )
        }
      </Awaited>
    </Panel>
  );
}
