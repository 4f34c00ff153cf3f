import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { packageRoot } from '../lib/system/paths.ts';

const NOTICE = /licen[cs]es?(\.(md|txt))?$|^licen[cs]e-|^notice|^copying/i;

const read = (...path: string[]): string => readFileSync(resolve(packageRoot, ...path), 'utf8');

/** The notices of every package that has one of these files, which went into the bundles. */
export function thirdPartyLicences(bundled: Iterable<string>): string {
  const packages = new Map<string, string[]>();
  for (const file of [...bundled].sort()) {
    const root = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
    if (root) packages.set(root, [...(packages.get(root) ?? []), file]);
  }
  return [
    "forkmux's bundles hold code from the packages below, each under its own licence.\n",
    ...new Set([...packages].map(([root, files]) => sectionOf(root, files)).sort()),
  ].join(`\n${'='.repeat(80)}\n`);
}

function sectionOf(root: string, files: string[]): string {
  const { name, version, license } = JSON.parse(read(root, 'package.json')) as Record<
    string,
    string
  >;
  // A package that has bundled others keeps their notices beside its code.
  const notices = [...new Set([root, ...files.map((file) => dirname(file))])]
    .map((folder) => resolve(packageRoot, folder))
    .flatMap((folder) => readdirSync(folder).map((file) => resolve(folder, file)))
    .filter((path) => NOTICE.test(basename(path)) && statSync(path).isFile())
    .map((path) => read(path).trim());
  const text = notices.join('\n\n') || (license === 'MIT' && mitFromHeaders(files));
  if (!text) throw new Error(`${name} has no licence to ship, so it cannot be bundled.`);
  return `${name} ${version} (${license})\n\n${text}\n`;
}

/** onnxruntime has no licence file: it names its holder at the top of each source file. */
function mitFromHeaders(files: string[]): string | undefined {
  const holder = files.map((file) => /Copyright .*/.exec(read(file))?.[0]).find(Boolean);
  return (
    holder &&
    read('LICENSE')
      .replace(/^Copyright .*/m, () => holder)
      .trim()
  );
}
