/** `npm start -- --demo`: the real Claude Code and forkmux in a throwaway home, on the scripted model. */
import { provide } from '../../scripts/dev/programs.ts';
import { sandbox } from '../support/sandbox.ts';
import { guide } from './guide.ts';
import { SANDBOX, setUp } from './setup.ts';

if (!process.stdin.isTTY) {
  console.error('The demo opens tmux, so run it in a terminal.');
  process.exit(1);
}
if ((await provide(['tmux'])).length > 0) process.exit(1);

console.log('Setting up the demo in a throwaway home…');
const box = await sandbox(SANDBOX);
const ended = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => ended.abort());
try {
  await setUp(box, [process.stdout.columns, process.stdout.rows]);
  const attached = box.exec('tmux', ['-u', '-S', box.socket, 'attach'], {
    stdio: 'inherit',
    cancelSignal: ended.signal,
  });
  await Promise.all([guide(box, ended.signal), attached.finally(() => ended.abort())]);
} finally {
  ended.abort();
  await box.stop();
}
console.log('The demo is over, and its home is removed. npm start installs forkmux for real.');
