import { setUpCodex } from '../support/codex.ts';
import { GUIDE_CONF, SESSION } from './guide.ts';
import { OPENING, scriptModel } from './model.ts';
import { writePast } from './past.ts';
import { trustAll } from './trust.ts';

// Without the host's name and the time, and with the options that Claude Code asks for.
const TMUX_CONF = `set -g status-left ' '
set -g status-right ''
set -g status-style bg=colour236,fg=colour250
set -g focus-events on
set -g mouse on
set -g default-terminal tmux-256color
${GUIDE_CONF}`;

export const SANDBOX = { folder: 'shop', tmuxConfig: TMUX_CONF };

/** Fills a sandbox, and leaves Claude Code one turn into a conversation about the shop. */
export async function setUp(box, [columns, rows]) {
  writePast(box);
  scriptModel(box);
  setUpCodex(box);
  box.write('.gitconfig', '[user]\nname = demo\nemail = demo@example.invalid\n');
  await box.json(['install', '--yes', '--mode', 'window', '--tmux']);
  await trustAll(box, [`${box.home}/payments`]);

  const pane = await box.claude({ size: [columns, rows - 2] });
  await box.tmux('rename-session', '-t', pane.id, SESSION);
  await box.tmux('rename-window', '-t', pane.id, 'main');
  await box.tmux('source-file', `${box.home}/.tmux.conf`);
  await pane.ask(OPENING);
}
