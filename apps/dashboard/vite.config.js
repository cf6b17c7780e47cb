import { defineConfig } from 'vite';

export default defineConfig({
  // Relative, so that the hub may be served under a path.
  base: './',
  build: {
    outDir: '../../dist/apps/dashboard',
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'licenses.txt' },
    reportCompressedSize: false,
  },
});
