import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';
import { bestEffort } from './errors.ts';
import { replaceFile } from './files.ts';

const unsaved: (() => void)[] = [];
const vendors = new Map<string, unknown>();

/**
 * The shared packages, and those of Node's modules that take a millisecond or more to load. wink-nlp
 * would refuse a stand-in for its model.
 */
const SLOW =
  /^(\.\/vendor-(?!wink)|node:(async_hooks|child_process|crypto|os|stream|zlib|\w+\/promises))/;

/**
 * Loads dist/<name>.cjs and keeps its compiled code beside it, which takes about a third off a
 * command's start. `module.enableCompileCache` does the same, but Node 20 lacks it.
 */
export function loadBundle<T>(name: string): T {
  const filename = join(__dirname, `${name}.cjs`);
  const compiled = join(__dirname, 'compiled', `${name}-${process.versions.v8}-${process.arch}`);
  const source = `(function (module, exports, require, __dirname, __filename) {${readFileSync(filename)}\n})`;
  // V8 checks only the source's length, so the code is kept with the hash that ends each bundle.
  const hash = Buffer.from(source.slice(-32));
  const kept = bestEffort(() => readFileSync(compiled));
  const cachedData = kept?.subarray(-32).equals(hash) ? kept.subarray(0, -32) : undefined;

  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    // The program may be installed where this user cannot write.
    if (unsaved.length === 0) process.once('exit', () => unsaved.forEach(bestEffort));
    // A worker can outlive an uninstall, and must not bring the program's folder back.
    unsaved.push(
      () =>
        existsSync(filename) &&
        replaceFile(compiled, Buffer.concat([script.createCachedData(), hash])),
    );
  }
  const module = { exports: {} };
  const load = Object.assign(requireOnUse, require);
  script.runInThisContext()(module, module.exports, load, __dirname, filename);
  return module.exports as T;
}

/** A slow module loads when one of its exports is first used, so importing it costs nothing. */
function requireOnUse(path: string): unknown {
  if (!SLOW.test(path)) return requireKept(path);
  let loaded: object | undefined;
  const module = (): object => (loaded ??= requireKept(path) as object);
  return new Proxy(() => {}, {
    apply: (_, self, args) => Reflect.apply(module() as () => unknown, self, args),
    has: (_, key) => key in module(),
    get: (_, key) => Reflect.get(module(), key),
    ownKeys: () => Reflect.ownKeys(module()),
    getOwnPropertyDescriptor: () => ({ configurable: true, enumerable: true }),
  });
}

/** `require`, but the packages that commands share have their compiled code kept too. */
function requireKept(path: string): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  if (!path.startsWith('./vendor-')) return require(path);
  if (!vendors.has(path)) vendors.set(path, loadBundle(basename(path, '.cjs')));
  return vendors.get(path);
}
