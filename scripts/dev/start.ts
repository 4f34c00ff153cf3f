// `npm start`: builds, installs and opens Claude Code in tmux. Other options go to `install`.
import { delimiter } from 'node:path';
import { findProgram } from '../lib/system/programs.ts';
import { askYes } from '../lib/ui/questions.ts';
import { build, forkmux, inCheckout, step } from './checkout.ts';

const options = process.argv.slice(2);
const interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
// What npm adds for its scripts would stay in the tmux server for good.
const folder = process.env.INIT_CWD ?? process.cwd();
const npmFolder = /node_modules\/\.bin$|node-gyp-bin$/;
const claude = findProgram(process.env.FORKMUX_CLAUDE ?? 'claude');

await build();
if (options.includes('--demo') || (!claude && (await wantsDemo()))) {
  await step(process.execPath, inCheckout('scripts/dev/dependencies.js'), 'clients');
  await step(process.execPath, '--import', 'tsx', inCheckout('test/demo/run.ts'));
} else if (claude) {
  await forkmux('install', ...options, ...(interactive ? [] : ['--yes']));
  if (interactive && findProgram('tmux')) await open(claude);
} else {
  console.error(
    'Claude Code is not on PATH. Install it, or try forkmux without: npm start -- --demo',
  );
  process.exitCode = 1;
}

async function wantsDemo(): Promise<boolean> {
  const question = 'Claude Code is not on PATH. Run the demo, which needs no account?';
  return interactive && askYes(question).catch(() => false);
}

async function open(claude: string): Promise<void> {
  const { env } = process;
  env.PATH = env
    .PATH!.split(delimiter)
    .filter((entry) => !npmFolder.test(entry))
    .join(delimiter);
  for (const name of Object.keys(env)) if (/^npm_|^INIT_CWD$/.test(name)) delete env[name];
  process.chdir(folder);
  await (env.TMUX ? step(claude) : step('tmux', 'new-session', 'env', claude));
}
