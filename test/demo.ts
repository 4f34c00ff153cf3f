/** `npm start -- --demo`: the real Claude Code and forkmux in a throwaway home, on the scripted model. */
import { provide } from '../scripts/dev/programs.ts';
import { sandbox } from './support/sandbox.ts';

const TOUR = `The model here is scripted: it only echoes you. Try:
  /fork-that try-go   fork, and stay      /fork-queue   see the tree
  /fork-this idea     fork, and go there  /fork-off     close a fork
  Ctrl-b F            the tmux keys       Ctrl-b d      end the demo`;

if (!process.stdin.isTTY) {
  console.error('The demo opens tmux, so run it in a terminal.');
  process.exit(1);
}
if ((await provide(['tmux'])).length > 0) process.exit(1);

const box = await sandbox({ folder: 'demo' });
const ended = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => ended.abort());
try {
  await box.json(['install', '--yes', '--mode', 'window', '--tmux']);
  // The embedding model cannot be downloaded from inside the sandbox.
  await box.json(['config', 'set', 'backgroundIndexing', 'false']);
  box.write('demo/README.md', '# A project to fork in\n');
  const git = ['-c', 'user.name=demo', '-c', 'user.email=demo@example.invalid'];
  for (const words of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) {
    await box.exec('git', [...git, ...words]);
  }

  box.model.on(/^What can I try/, `\`\`\`\n${TOUR}\n\`\`\``);
  const pane = await box.claude({ size: [process.stdout.columns, process.stdout.rows] });
  await box.tmux('source-file', `${box.home}/.tmux.conf`);
  await pane.ask('What can I try here?');
  await box.exec('tmux', ['-u', '-S', box.socket, 'attach'], {
    stdio: 'inherit',
    cancelSignal: ended.signal,
  });
} finally {
  await box.stop();
}
console.log('The demo is over, and its home is removed. npm start installs forkmux for real.');
