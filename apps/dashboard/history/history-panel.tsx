import type { JSX } from 'preact';
import { type Question, useAnswer } from '../data/answer.js';
import { toHubTime } from '../data/clock.js';
import { option } from '../data/route.js';
import { Choice } from '../parts/controls.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { HistoryChart } from './history-chart.js';
import type { Period } from './periods.js';

const HOURS = { '1h': 1, '6h': 6, '24h': 24, '7d': 168, '30d': 720 };
const RANGES = Object.keys(HOURS) as (keyof typeof HOURS)[];

interface HistoryPanelProps<T> extends Pick<Question<T>, 'version' | 'leastPauseMs'> {
  /** Whose history it is. */
  subject: unknown;
  resources: string[];
  /** `since` is a duration, such as 24h. */
  ask: (since: string) => Promise<T>;
  toPeriods: (history: T, since: number, now: number) => Period[];
}

export function HistoryPanel<T extends { warnings?: string[] }>(props: HistoryPanelProps<T>): JSX.Element {
  const { subject, resources, ask, toPeriods, ...question } = props;
  const range = option('range', RANGES, '24h');
  const answer = useAnswer({
    ...question,
    key: ['history', subject, range],
    async ask() {
      const history = await ask(`${HOURS[range]}h`);
      // The hub's time is known to a second or two, and must not be before the newest sample.
      const now = toHubTime(Date.now()) + 2000;
      return { periods: toPeriods(history, now - HOURS[range] * 3_600_000, now), warnings: history.warnings };
    },
  });
  return (
    <Panel
      title="History"
      note={
        <span class="legend">
          <span class="key requested">Requested</span>
          <span class="key schedulable">Schedulable, before reservations</span>
          <span class="key allocatable">Allocatable</span>
          <span class="key stale">Stale</span>
        </span>
      }
      controls={<Choice label="Range" param="range" options={RANGES} value={range} />}
    >
      <Awaited answer={answer}>
        {({ periods }) =>
          periods.length === 0 ? (
            <Empty>Nothing has been recorded yet.</Empty>
          ) : (
            <div class={`charts of-${resources.length}`}>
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
