import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Part } from '../../agents/setup.ts';
import { isFolder, makeFolder, parseJson, readText, unlessMissing } from '../../system/files.ts';
import { programFolder } from '../../system/installed.ts';
import type { Change } from '../../system/owned-files.ts';
import { packageRoot } from '../../system/paths.ts';

/** What the program needs to run and to install itself again, besides its native packages. */
const OWN_FILES = [
  'package.json',
  'LICENSE',
  'bin',
  'dist',
  'skills',
  'mod',
  'forkmux.tmux',
  'docs/forkmux.1',
  'docs/config.schema.json',
];
/** Sources, and binaries for other systems, which are most of a native package. */
const UNUSED = new RegExp(
  `\\.(c|cc|cpp|h|o|map|d\\.[cm]?ts)$|^(?!${process.platform})(darwin|linux|win32)(-|$)|^(?!${process.arch})(x64|arm64)$`,
);

/** A copy of the program that outlives npx's cache, a Node version's folder or a checkout. */
export const program: Part = {
  name: 'program',
  install() {
    const path = programFolder();
    if (unlessMissing(() => fs.realpathSync(path)) === fs.realpathSync(packageRoot)) return [];
    if (fingerprint(path) === fingerprint(packageRoot)) return [];
    return [{ action: isFolder(path) ? 'update' : 'add', path, apply: () => copyProgram(path) }];
  },
  uninstall: () =>
    ['', '.new', '.old']
      .map((suffix) => programFolder() + suffix)
      .filter(isFolder)
      .map((path): Change => ({ action: 'remove', path, apply: () => removeFolder(path) })),
  isVital: ({ action }) => action === 'add',
};

function copyProgram(target: string): void {
  const [draft, old] = [`${target}.new`, `${target}.old`];
  [draft, old].forEach(removeFolder);
  for (const file of ownFiles(packageRoot)) {
    makeFolder(join(draft, file, '..'));
    fs.copyFileSync(join(packageRoot, file), join(draft, file));
  }
  for (const [name, folder] of nativePackages(packageRoot)) {
    linkFolder(folder, join(draft, 'node_modules', name));
  }
  // The launcher tries this Node first.
  fs.writeFileSync(join(makeFolder(join(draft, 'dist/compiled')), 'node'), `${process.execPath}\n`);
  unlessMissing(() => fs.renameSync(target, old));
  fs.renameSync(draft, target);
  removeFolder(old);
}

function fingerprint(root: string): string {
  const hash = createHash('sha1');
  for (const file of ownFiles(root)) hash.update(file).update(fs.readFileSync(join(root, file)));
  for (const [name, folder] of nativePackages(root)) hash.update(name + manifestOf(folder).version);
  return hash.digest('hex');
}

function ownFiles(root: string, names = OWN_FILES): string[] {
  return names
    .filter((name) => name !== 'dist/compiled' && fs.existsSync(join(root, name)))
    .sort()
    .flatMap((name) => {
      if (!isFolder(join(root, name))) return name;
      const inside = fs.readdirSync(join(root, name)).map((file) => join(name, file));
      return ownFiles(root, inside);
    });
}

/** The installed packages that `folder` needs, by name. Nested ones travel inside their owner. */
function nativePackages(folder: string, found = new Map<string, string>()): Map<string, string> {
  const { dependencies, optionalDependencies } = manifestOf(folder);
  const places = createRequire(join(folder, 'package.json')).resolve;
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    const place = places.paths(name)?.find((place) => isFolder(join(place, name)));
    if (!place || found.has(name)) continue;
    const path = fs.realpathSync(join(place, name));
    if (![...found.values()].some((owner) => path.startsWith(`${owner}/`))) found.set(name, path);
    nativePackages(path, found);
  }
  return found;
}

type Manifest = { version?: string; dependencies?: object; optionalDependencies?: object };

const manifestOf = (folder: string): Manifest =>
  parseJson<Manifest>(readText(join(folder, 'package.json'))) ?? {};

/** Hard links take no time or space; across disks the files are copied. */
function linkFolder(from: string, to: string): void {
  makeFolder(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    if (UNUSED.test(entry.name)) continue;
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) linkFolder(source, target);
    else if (entry.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
    else {
      try {
        fs.linkSync(source, target);
      } catch {
        fs.copyFileSync(source, target);
      }
    }
  }
}

const removeFolder = (path: string): void => fs.rmSync(path, { recursive: true, force: true });
