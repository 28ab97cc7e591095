// Bundles each app into out/, and renders the hydrated app's pages as its server would.
import {readFileSync, writeFileSync} from 'node:fs';
import {build} from 'esbuild';

const shared = {bundle: true, jsx: 'automatic', outdir: 'out', logLevel: 'error'};
await build({
  ...shared,
  entryPoints: ['react.jsx', 'hydrated.jsx', 'vue.js', 'components.js'],
  minify: true,
  define: {
    'process.env.NODE_ENV': '"production"',
    __VUE_OPTIONS_API__: 'false',
    __VUE_PROD_DEVTOOLS__: 'false',
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: 'false',
  },
});

await build({...shared, entryPoints: ['server.jsx'], platform: 'node', format: 'esm', packages: 'external'});
const {renderView} = await import('./out/server.js');
/** @type {Record<string, import('./shop.js').View>} */
const views = JSON.parse(readFileSync('views.json', 'utf8'));
const pages = Object.entries(views).map(([path, view]) => [path, renderView(view)]);
writeFileSync('out/pages.json', JSON.stringify(Object.fromEntries(pages)));
