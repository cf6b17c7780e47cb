import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = fileURLToPath(new URL('.', import.meta.url));

/** What `npm run test:long` runs, and `npm test` leaves out. */
const LONG = ['test/**/*.long.test.ts', 'test/{dashboard,deploy,faults,packaging}/**/*.test.ts'];

const system = {
  globalSetup: ['test/support/install-programs.ts'],
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000, interval: 50 } },
};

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
      { extends: true, test: { ...system, name: 'system', include: ['test/**/*.test.ts'], exclude: LONG } },
      { extends: true, test: { ...system, name: 'long', include: LONG } },
    ],
  },
});
