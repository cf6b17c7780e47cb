import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** For what is laid out by the room that it has, such as drawings, whose text must never be stretched. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry!.contentRect.width)));
    setWidth(element.current!.clientWidth);
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return [element, width];
}
