/** Every way of installing on every npm. Arguments narrow both: `npm run test:installs -- 12 demo`. */
import { mkdtempSync, rmSync } from 'node:fs';
import { provide } from '../../scripts/dev/programs.ts';
import { onMachine, TOOLCHAINS } from './machine.ts';
import { WAYS } from './ways.ts';

const words = process.argv.slice(2);
const unknown = words.find((word) => !(word in TOOLCHAINS || word in WAYS));
if (unknown) {
  console.error(`"${unknown}" is none of: ${Object.keys({ ...TOOLCHAINS, ...WAYS }).join(', ')}`);
  process.exit(2);
}
function chosen(table) {
  const named = Object.entries(table).filter(([name]) => words.includes(name));
  return named.length > 0 ? named : Object.entries(table);
}

if ((await provide(['tmux'])).length > 0) process.exit(1);
const cache = mkdtempSync('/tmp/fm-npm-');
for (const [, toolchain] of chosen(TOOLCHAINS)) {
  for (const [name, way] of chosen(WAYS)) {
    const started = Date.now();
    const error = await onMachine(toolchain, cache, way)().catch((error) => error);
    const where = `npm ${toolchain.npm}, Node ${toolchain.node}`;
    const seconds = Math.round((Date.now() - started) / 1000);
    console.log(`${error ? 'FAIL' : 'ok  '} ${name} (${where}, ${seconds} s)`);
    if (!error) continue;
    console.log(error.stack);
    process.exitCode = 1;
  }
}
rmSync(cache, { recursive: true, force: true });
