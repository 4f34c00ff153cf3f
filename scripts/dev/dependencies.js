// Installs the packages that a clone lacks, so it can use none itself. `clients` adds the test clients.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const clients = join(root, 'test/clients');

if (!matchesLock(root)) install(root);

if (process.argv[2] === 'clients' && !process.env.FORKMUX_TEST_CLIENTS && !clientsRun()) {
  install(clients);
  if (!clientsRun()) {
    fail(
      'The clients in test/clients do not start. Claude Code needs its install script, so run: npm ci --prefix test/clients --ignore-scripts=false',
    );
  }
}

/** False in a new clone, and after a pull that changed a package. */
function matchesLock(folder) {
  const read = (path) => existsSync(path) && JSON.parse(readFileSync(path, 'utf8'));
  const { packages } = read(join(folder, 'package-lock.json'));
  const { dependencies, devDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((path) => read(join(folder, path, 'package.json')).version === packages[path].version);
}

/** Until its install script has run, `claude` is a stub that is executable but only complains. */
function clientsRun() {
  if (!matchesLock(clients)) return false;
  const home = mkdtempSync(join(tmpdir(), 'forkmux-'));
  const options = { cwd: home, env: { HOME: home, PATH: process.env.PATH }, stdio: 'ignore' };
  const run = ['claude', 'codex'].every(
    (name) =>
      spawnSync(join(clients, 'node_modules/.bin', name), ['--version'], options).status === 0,
  );
  rmSync(home, { recursive: true, force: true });
  return run;
}

function install(folder) {
  // With the headers that came with Node, hnswlib-node compiles without downloading them.
  const node = resolve(process.execPath, '../..');
  const headers = existsSync(join(node, 'include/node/node.h')) && { npm_config_nodedir: node };
  // npm passes its own flags down: --global or --omit=dev would leave the folder empty, and a
  // project refuses --allow-scripts.
  const flags = ['--global=false', '--include=dev', '--dry-run=false', '--no-audit', '--no-fund'];
  const { npm_config_allow_scripts, ...env } = process.env;
  const { status } = spawnSync('npm', ['ci', '--prefix', folder, ...flags], {
    cwd: folder,
    // Our caller builds, so `prepare` need not. Standard output may be its JSON.
    env: { ...headers, ...env, FORKMUX_NO_PREPARE: '1' },
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) fail(`npm ci failed in ${folder}.`);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
