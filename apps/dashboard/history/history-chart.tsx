import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { largestOf, titleOf, usageOf } from '../figures/gauges.js';
import { amountText } from '../figures/words.js';
import { useWidth } from '../parts/width.js';
import type { Period } from './periods.js';
import { peakOf, readingOf, type Step, timeText } from './readings.js';

const HEIGHT = 124;
const MARGIN = { top: 10, bottom: 24, left: 54 };
const FLOOR = HEIGHT - MARGIN.bottom;
/** The least width of a stale period, so that one minute is still visible on a chart of a month. */
const NARROWEST_BAND = 3;
const REACH = 4;

export function HistoryChart({ resource, periods }: { resource: string; periods: Period[] }): JSX.Element {
  const [element, width] = useWidth();
  const [pointedTime, point] = useState<number>();
  const steps = useMemo(
    () => periods.map((period): Step => ({ ...period, usage: usageOf(period.resources, resource) })),
    [periods],
  );
  const [start, end] = [steps[0]!.start, steps.at(-1)!.end];
  const top = largestOf(steps.flatMap(({ usage }) => (usage ? [usage.allocatable, usage.requested] : [])));
  const plotWidth = Math.max(1, width - MARGIN.left);
  const x = (time: number): number => MARGIN.left + ((time - start) / (end - start)) * plotWidth;
  const y = (amount: bigint): number => FLOOR - (Number(amount) / (Number(top) || 1)) * (FLOOR - MARGIN.top);

  /** Steps that lack the resource leave a gap, rather than a line at zero. */
  function line(figure: 'requested' | 'allocatable' | 'schedulable'): string {
    return steps
      .map(({ start, end, usage }, index) =>
        usage ? `${steps[index - 1]?.usage ? 'L' : 'M'}${x(start)} ${y(usage[figure])}H${x(end)}` : '',
      )
      .join('');
  }
  const area = steps.map(({ start, end, usage }) =>
    usage ? `M${x(start)} ${FLOOR}V${y(usage.requested)}H${x(end)}V${FLOOR}Z` : '',
  );
  const bandStart = ({ start, end }: Period): number => Math.min(x(start), x(end) - NARROWEST_BAND);
  const bands = steps
    .filter(({ stale }) => stale)
    .map((step) => `M${bandStart(step)} 0H${x(step.end)}V${FLOOR}H${bandStart(step)}Z`);

  const index = Math.max(
    0,
    steps.findLastIndex((step) => step.start <= (pointedTime ?? end)),
  );
  const step = steps[index]!;
  const reading = readingOf(step, pointedTime === undefined ? 'Now' : timeText(pointedTime, end - start));

  function pointAt({ clientX }: PointerEvent): void {
    const at = Math.min(
      width,
      Math.max(MARGIN.left, clientX - element.current!.getBoundingClientRect().left),
    );
    // A peak may be narrower than a pixel, so one that is near takes the pointer.
    const near = steps.filter(
      (each) => each.isWorst && each.usage && x(each.start) - REACH < at && at < x(each.end) + REACH,
    );
    const [peak] = near.sort((a, b) => Number(a.usage!.schedulable - b.usage!.schedulable));
    point(peak?.start ?? start + ((at - MARGIN.left) / plotWidth) * (end - start));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const to = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (steps[to]) point(steps[to].start);
  }

  return (
    <figure class="chart" aria-label={titleOf(resource)}>
      <figcaption>
        <b>{titleOf(resource)}</b> <span class="muted">{peakOf(steps)}</span>
        <p class={step.stale ? 'stale-text' : 'muted'}>{reading}</p>
      </figcaption>
      <div
        ref={element}
        role="slider"
        tabIndex={0}
        aria-label={`${titleOf(resource)} over time`}
        aria-valuemin={0}
        aria-valuemax={steps.length - 1}
        aria-valuenow={index}
        aria-valuetext={reading}
        onKeyDown={onKeyDown}
        onPointerDown={pointAt}
        onPointerMove={pointAt}
        // A finger leaves as soon as it is lifted, and its reading has to stay.
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && point(undefined)}
        onBlur={() => point(undefined)}
      >
        <svg width="100%" height={HEIGHT} aria-hidden="true">
          <pattern
            id={`hatch-${resource}`}
            width="7"
            height="7"
            patternUnits="userSpaceOnUse"
            patternTransform="rotate(45)"
          >
            <rect class="hatch" width="2.5" height="7" />
          </pattern>
          {[...new Set([0n, top / 2n, top])].map((amount) => (
            <g key={amount}>
              <path class="grid" d={`M${MARGIN.left} ${y(amount)}h${plotWidth}`} />
              <text x={MARGIN.left - 8} y={y(amount) + 4} text-anchor="end">
                {amountText(resource, amount)}
              </text>
            </g>
          ))}
          {Object.entries({ start, end }).map(([anchor, time]) => (
            <text key={anchor} x={x(time)} y={HEIGHT - 5} text-anchor={anchor}>
              {timeText(time, end - start)}
            </text>
          ))}
          <path class="area" d={area.join('')} />
          {bands.length > 0 && (
            <path class="stale-band" fill={`url(#hatch-${resource})`} d={bands.join('')} />
          )}
          <path class="line allocatable" d={line('allocatable')} />
          {resource !== 'nodes' && <path class="line schedulable" d={line('schedulable')} />}
          <path class="line requested" d={line('requested')} />
          {pointedTime !== undefined && <path class="cursor" d={`M${x(pointedTime)} 0V${FLOOR}`} />}
        </svg>
      </div>
    </figure>
  );
}
