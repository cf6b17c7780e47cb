let counted = new Int32Array();

/** 0, 1, 2 and so on. The array is shared: do not write to it. */
export function everyPosition(size: number): Int32Array {
  if (counted.length < size) counted = new Int32Array(2 * size).map((_zero, position) => position);
  return counted.subarray(0, size);
}

/** Ascending positions as a typed array. Most columns cover every node, and those all share one. */
export function packPositions(positions: number[]): Int32Array {
  return positions.at(-1) === positions.length - 1
    ? everyPosition(positions.length)
    : new Int32Array(positions);
}
