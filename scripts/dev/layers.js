// The lint rule that holds the layout of docs/architecture.md.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const lib = resolve(dirname(fileURLToPath(import.meta.url)), '../lib');

/** A folder may use only those that come after it. `..` stands for the commands, which none uses. */
const ORDER = [
  ['..'],
  ['hook', 'popup', 'cli', 'ui', 'setup'],
  ['explore', 'move', 'send'],
  ['merge', 'history', 'navigate'],
  ['fork'],
  ['resolve'],
  ['live', 'search'],
  ['archive'],
  ['agents'],
  ['git', 'config', 'tree', 'tmux', 'conversation'],
  ['system'],
].flat();

const WORKER_STARTERS = ['startWorker', 'connectWorker', 'workerArguments'];

const folderOf = (file) => relative(lib, file).split('/')[0];

/** The vendor whose folder a file is in. */
function vendorOf(file) {
  const [folder, vendor, name] = relative(lib, file).split('/');
  return folder === 'agents' && name && vendor !== 'jsonl' ? vendor : undefined;
}

/** Types and `import()` count too. */
function importsOf(file) {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => /^\..*\.ts$/.test(fileName))
    .map(({ fileName }) => resolve(file, '..', fileName));
}

/** The chain of imports from one file to another, if there is one. */
function chainOf(from, to, imports, seen = new Set()) {
  if (from === to) return [to];
  if (seen.has(from)) return undefined;
  seen.add(from);
  if (!imports.has(from)) imports.set(from, importsOf(from));
  for (const next of imports.get(from).filter((file) => folderOf(file) === folderOf(to))) {
    const rest = chainOf(next, to, imports, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

function faultOf(from, to) {
  const [own, other] = [folderOf(from), folderOf(to)];
  if (ORDER.indexOf(other) < ORDER.indexOf(own)) return `${own}/ must not use ${other}/`;
  const vendor = vendorOf(to);
  if (vendor && vendor !== vendorOf(from) && from !== join(lib, 'agents/registry.ts'))
    return `Reach ${vendor} through the Agent interface`;
  return undefined;
}

export const layers = {
  create(context) {
    const from = context.filename;
    const imports = new Map();
    const refuse = (node, fault) =>
      fault && context.report({ node, message: `${fault}: see docs/architecture.md.` });

    return {
      Program: (node) =>
        refuse(node, !ORDER.includes(folderOf(from)) && `${folderOf(from)} is in no layer`),

      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration'({
        source,
      }) {
        // The mod's protocol imports nothing.
        if (!/^\..*\.ts$/.test(source?.value) || source.value.endsWith('/mod/protocol.ts')) return;
        const to = resolve(from, '..', source.value);
        const cycle = chainOf(to, from, imports)?.map((file) => relative(lib, file));
        refuse(source, faultOf(from, to) ?? (cycle && `A cycle runs through ${cycle.join(', ')}`));
      },

      // To start a worker is to use the code in its file.
      CallExpression({ callee, arguments: [name] }) {
        if (!WORKER_STARTERS.includes(callee.name) || from === join(lib, 'system/workers.ts'))
          return;
        const worker = readdirSync(lib, { recursive: true }).find(
          (path) => basename(path) === `${name.value}.worker.ts`,
        );
        refuse(name, worker ? faultOf(from, join(lib, worker)) : 'Name a worker in quotes');
      },
    };
  },
};
