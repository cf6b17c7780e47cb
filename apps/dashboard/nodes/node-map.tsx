import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { useWidth } from '../parts/width.js';
import type { Tile } from './node-room.js';

const PITCH = { least: 9, leastForFinger: 28, captioned: 40, most: 64 };
const WANTED_HEIGHT = 200;

interface NodeMapProps {
  tiles: Tile[];
  /** The index of the tile to outline, or -1. */
  current: number;
  captionOf: (tile: Tile) => string;
  currentText: string;
  onPoint: (name?: string) => void;
  onSelect: (name: string) => void;
}

/** One path for each shade rather than an element for each node, which keeps 5,000 nodes quick. */
export function NodeMap({
  tiles,
  current,
  captionOf,
  currentText,
  onPoint,
  onSelect,
}: NodeMapProps): JSX.Element {
  const [element, width] = useWidth();
  const fitting = Math.floor(Math.sqrt((width * WANTED_HEIGHT) / tiles.length));
  const least = matchMedia('(pointer: coarse), (width < 600px)').matches ? PITCH.leastForFinger : PITCH.least;
  const columns = Math.max(1, Math.floor(width / Math.min(PITCH.most, Math.max(least, fitting))));
  const pitch = Math.max(least, Math.floor(width / columns));
  const gap = pitch > 16 ? 4 : 2;
  // A round-joined stroke of this width rounds the corners.
  const stroke = pitch > 16 ? 6 : 2;
  const side = pitch - gap - stroke;
  const corner = (index: number): [number, number] => [
    (index % columns) * pitch,
    Math.floor(index / columns) * pitch,
  ];

  const paths = useMemo(() => {
    const byShade = new Map<string, string>();
    const inset = (gap + stroke) / 2;
    tiles.forEach(({ shade }, index) => {
      const [x, y] = corner(index);
      byShade.set(shade, `${byShade.get(shade) ?? ''}M${x + inset} ${y + inset}h${side}v${side}h${-side}z`);
    });
    return [...byShade].map(([shade, d]) => (
      <path key={shade} class={`tile ${shade}`} stroke-width={stroke} d={d} />
    ));
  }, [tiles, pitch, columns]);

  function nameAt({ clientX, clientY }: MouseEvent): string | undefined {
    const { left, top } = element.current!.firstElementChild!.getBoundingClientRect();
    const column = Math.floor((clientX - left) / pitch);
    return column < columns
      ? tiles[Math.floor((clientY - top) / pitch) * columns + column]?.node.name
      : undefined;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const to = move ? current + move : { Home: 0, End: tiles.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onPoint(undefined);
    if (!tiles[to]) return;
    onSelect(tiles[to].node.name);
    element.current!.scrollTop = corner(to)[1] - element.current!.clientHeight / 2;
  }

  const [x, y] = corner(current);
  return (
    <div
      ref={element}
      class="node-map"
      role="slider"
      tabIndex={0}
      aria-label="Map of nodes"
      aria-valuemin={0}
      aria-valuemax={tiles.length - 1}
      aria-valuenow={Math.max(0, current)}
      aria-valuetext={currentText}
      onKeyDown={onKeyDown}
      onPointerMove={(event) => onPoint(nameAt(event))}
      onPointerLeave={() => onPoint(undefined)}
      onClick={(event) => {
        const name = nameAt(event);
        if (name) onSelect(name);
      }}
    >
      {width > 0 && (
        <svg width="100%" height={Math.ceil(tiles.length / columns) * pitch} aria-hidden="true">
          {paths}
          {pitch >= PITCH.captioned &&
            tiles.map((tile, index) => {
              const [x, y] = corner(index);
              return (
                <text key={tile.node.name} class={tile.shade} x={x + pitch / 2} y={y + pitch / 2}>
                  {captionOf(tile)}
                </text>
              );
            })}
          {current >= 0 && (
            <rect class="outline" x={x + 1} y={y + 1} width={pitch - 2} height={pitch - 2} rx={stroke - 1} />
          )}
        </svg>
      )}
    </div>
  );
}
