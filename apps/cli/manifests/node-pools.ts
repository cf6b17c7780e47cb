import { declaredPoolsSchema, type NodePoolDeclaration } from '#contracts/node-pool.js';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { fileLabel, readManifests } from './read.js';

/** The pools in the files: one in each document, a list of them, or a list under `nodePools`. */
export async function readNodePools(files: string[]): Promise<NodePoolDeclaration[]> {
  const pools = (await readManifests(files)).flatMap(({ file, manifest }): NodePoolDeclaration[] => {
    const { nodePools = [manifest], ...others } = manifest;
    if (manifest.kind === 'NodePool')
      throw new Error(
        `${file}: Karpenter's NodePools come from the agent or from push, and need no declaring`,
      );
    const [stray] = 'nodePools' in manifest ? Object.keys(others) : [];
    if (stray) throw new Error(`${file}: ${stray} is beside nodePools, and would not be used`);
    const { data, error } = declaredPoolsSchema.safeParse(nodePools);
    if (error) throw new Error(`${file}: ${describeFieldErrors(fieldErrors(error))}`);
    return data;
  });
  if (pools.length === 0)
    throw new Error(`${files.map(fileLabel).join(', ')}: no node pool; to have none, pass --none`);
  return pools;
}
