import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = fileURLToPath(new URL('.', import.meta.url));

export default defineConfig({
  // package.json points these aliases into dist/; tests read the source.
  resolve: {
    alias: [
      { find: /^#(hub|agent)\/(.*)\.js$/, replacement: `${root}apps/$1/$2.ts` },
      {
        find: /^#(domain|contracts|store|queue|kube|client)\/(.*)\.js$/,
        replacement: `${root}libs/$1/$2.ts`,
      },
    ],
  },
  test: {
    projects: [
      { extends: true, test: { name: 'unit', include: ['{apps,libs}/**/*.test.ts'], testTimeout: 60_000 } },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['test/**/*.test.ts'],
          globalSetup: ['test/support/install-programs.ts'],
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000, interval: 50 } },
        },
      },
    ],
  },
});
