/** The arrays that one run of the filters writes to, each with an element for every node. */
export interface Workspace {
  nodes: Int32Array;
  perNode: Float64Array;
}

export function newWorkspace(size: number): Workspace {
  return { nodes: new Int32Array(size), perNode: new Float64Array(size) };
}

let shared = newWorkspace(0);

/** Valid until the next call. New arrays for each cluster would double the time of a fit over a large fleet. */
export function sharedWorkspace(size: number): Workspace {
  if (shared.nodes.length < size) shared = newWorkspace(size);
  return { nodes: shared.nodes.subarray(0, size), perNode: shared.perNode.subarray(0, size).fill(0) };
}
