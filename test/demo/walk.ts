import { guide, SESSION } from './guide.ts';
import { setUp } from './setup.ts';

/**
 * Runs the demo in a terminal of this size, and gives `walk` that terminal and `follow`, which types
 * what the guide line says and waits for the line to move on. It gives the screen as it then is.
 */
export async function inDemo(box, size, walk) {
  await setUp(box, size);
  const attach = ['env', '-u', 'TMUX', 'tmux', '-u', '-S', box.socket, 'attach', '-t', SESSION];
  const terminal = await box.open(attach, { size });
  await box.tmux('set-option', '-t', terminal.id, 'status', 'off');
  const screen = () => box.tmux('capture-pane', '-p', '-t', terminal.id);
  const guideLine = async () => (await screen()).split('\n').at(-1);

  async function follow() {
    const [, number, text] = await terminal.until(
      async () => (await guideLine()).match(/^ (\d+\/\d+) .*: {2}(.+)$/),
      'a step on the guide line',
    );
    await terminal.type(text);
    await terminal.until(
      async () => (await guideLine()).match(new RegExp(`^ (?!${number})\\w`)),
      `the outcome of ${text}`,
    );
    return screen();
  }

  const ended = new AbortController();
  await Promise.all([
    guide(box, ended.signal),
    walk({ terminal, guideLine, follow }).finally(() => ended.abort()),
  ]);
}
