import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { SchemaEngine } from '@prisma/schema-engine-wasm';
import * as engineModule from '@prisma/schema-engine-wasm/schema_engine_bg';
import { REPOSITORY } from './programs.js';

const bindings = engineModule as unknown as {
  SchemaEngine: typeof SchemaEngine;
  __wbg_set_wasm(exports: unknown): void;
};
const { WebAssembly: wasm } = globalThis as unknown as {
  WebAssembly: { instantiate(bytes: Buffer, imports: object): Promise<{ instance: { exports: object } }> };
};

/** The SQL that Prisma itself would run to get from an empty database to schema.prisma. */
export async function sqlOfPrismaSchema() {
  const folder = dirname(createRequire(import.meta.url).resolve('@prisma/schema-engine-wasm'));
  const { instance } = await wasm.instantiate(readFileSync(join(folder, 'schema_engine_bg.wasm')), {
    './schema_engine_bg.js': engineModule,
  });
  bindings.__wbg_set_wasm(instance.exports);

  const content = readFileSync(join(REPOSITORY, 'prisma/schema.prisma'), 'utf8');
  // A diff from empty asks no database anything, but the engine wants an adapter all the same.
  const ok = <T>(value: T) => Promise.resolve({ ok: true, value });
  const identity = { provider: 'postgres', adapterName: 'none', errorRegistry: {} };
  const connection = {
    ...identity,
    queryRaw: () => ok({ columnNames: [], columnTypes: [], rows: [] }),
    executeRaw: () => ok(0),
    executeScript: () => ok(undefined),
    startTransaction: () => ok(undefined),
    dispose: () => ok(undefined),
  };
  const adapter = { ...identity, connect: () => ok(connection), connectToShadowDb: () => ok(connection) };
  const engine = await bindings.SchemaEngine.new(
    { datamodels: [['schema.prisma', content]] },
    () => {},
    adapter,
  );
  const { stdout } = await engine.diff({
    from: { tag: 'empty' },
    to: { tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content }] },
    script: true,
    exitCode: false,
    filters: { externalTables: [], externalEnums: [] },
  });
  return stdout ?? '';
}
