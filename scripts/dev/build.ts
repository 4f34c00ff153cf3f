import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import manifest from '../../package.json';
import { packageRoot } from '../lib/system/paths.ts';
import { collectCatalog } from './catalog.ts';
import { thirdPartyLicences } from './licences.ts';
import { isBundledRuntime, nativeLibraries } from './native.ts';

/** Small packages that most commands need. Every other one gets a bundle that commands share. */
const INLINED = /^(commander|valibot|jsonc-parser|node-gyp-build)$/;
/** Packages that are one function, slow to load and often not called. They load at the first call. */
const DEFERRED = /^string-width$/;
/** Packages with native code, which stay in node_modules. */
const EXTERNAL = Object.entries(manifest)
  .filter(([key]) => key === 'dependencies' || key === 'optionalDependencies')
  .flatMap(([, packages]) => Object.keys(packages))
  .filter((name) => !isBundledRuntime(name));

const dist = join(packageRoot, 'dist');
const shared = new Set<string>();
const bundled = new Set<string>();
const sharedName = (name: string): string =>
  `vendor-${name.replace(/\W+/g, '-').replace(/^-/, '')}`;

const sharePackages: Plugin = {
  name: 'share-packages',
  setup(builder) {
    builder.onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const stays =
        isBuiltin(path) || INLINED.test(path) || EXTERNAL.some((name) => path.startsWith(name));
      if (stays || importer.includes('node_modules/')) return undefined;
      shared.add(path);
      if (DEFERRED.test(path)) return { path, namespace: 'deferred' };
      return { path: `./${sharedName(path)}.cjs`, external: true, sideEffects: false };
    });
    builder.onResolve({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      path,
      external: true,
    }));
    builder.onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: `let loaded;
        export default (...args) => (loaded ??= require('./${sharedName(path)}.cjs').default)(...args);`,
    }));
  },
};

async function bundle(name: string, source: string, options: BuildOptions = {}): Promise<void> {
  const { outputFiles, metafile } = await build({
    stdin: { contents: source, resolveDir: join(packageRoot, 'scripts') },
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    minify: true,
    external: EXTERNAL,
    supported: { 'dynamic-import': false },
    logOverride: { 'empty-import-meta': 'silent' },
    plugins: [nativeLibraries, sharePackages],
    ...options,
    define: { 'import.meta.url': '__filename', ...options.define },
    absWorkingDir: packageRoot,
    metafile: true,
    write: false,
  });
  for (const { inputs } of Object.values(metafile.outputs)) {
    for (const [file, { bytesInOutput }] of Object.entries(inputs))
      if (bytesInOutput > 0) bundled.add(file);
  }
  const { text } = outputFiles[0]!;
  const hash = createHash('sha256').update(text).digest('hex');
  const mode = text.startsWith('#!') ? 0o755 : 0o644;
  writeFileSync(join(dist, `${name}.cjs`), `${text}//${hash}`, { mode });
}

const catalog = await collectCatalog();
const workers = readdirSync(join(packageRoot, 'scripts/lib'), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.worker.ts'))
  .map((path) => ({ name: basename(path, '.worker.ts'), path }));
const bundles = Object.fromEntries([
  ...workers.map(({ name }) => [`worker:${name}`, `worker-${name}`]),
  ...catalog.flatMap(({ name, slashes, aliases = [] }) =>
    [name, ...slashes, ...aliases].map((typed) => [typed, `command-${name}`]),
  ),
]);

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
writeFileSync(join(dist, 'catalog.json'), JSON.stringify(catalog));
await Promise.all([
  ...Object.keys(manifest.bin).map((program) =>
    bundle(program, "import './forkmux.ts';", {
      banner: { js: '#!/usr/bin/env node' },
      define: {
        BUNDLES: JSON.stringify(bundles),
        FIXED_ARGUMENTS: JSON.stringify(program === 'forkmux' ? [] : [program]),
      },
    }),
  ),
  bundle('library', "export * from './library.ts';"),
  bundle('hook', "import './hook.ts';", {
    define: {
      SLASH_COMMANDS: JSON.stringify(
        Object.fromEntries(
          catalog.flatMap(({ name, slashes }) => slashes.map((slash) => [slash, name])),
        ),
      ),
    },
  }),
  ...catalog.map(({ name }) =>
    bundle(
      `command-${name}`,
      `import command from './${name}.ts';
       import { runnerOf } from './lib/cli/run.ts';
       export const { main, slash, complete } = runnerOf('${name}', command);`,
    ),
  ),
  bundle('hook-mod', "export { serveMod } from './lib/hook/mod.ts';"),
  bundle('hook-events', "export { runHook } from './lib/hook/events.ts';"),
  ...workers.map(({ name, path }) =>
    bundle(`worker-${name}`, `export { main } from './lib/${path}';`),
  ),
]);
await Promise.all(
  [...shared].map((name) =>
    bundle(sharedName(name), `module.exports = require('${name}');`, {
      plugins: [nativeLibraries],
      // An ES module's default export must survive the trip through `require`.
      mainFields: ['main', 'module'],
    }),
  ),
);
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), thirdPartyLicences(bundled));
