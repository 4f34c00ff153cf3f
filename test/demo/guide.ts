import { setTimeout as pause } from 'node:timers/promises';
import { parseJson, readText } from '../../scripts/lib/system/files.ts';
import { folderAt } from '../support/repository.ts';
import { dataOf } from '../support/talk.ts';
import { STEPS, THE_END } from './steps.ts';

export const SESSION = 'demo';
const EVERY_MS = 200;

/** A status line of its own, since notices cover the first. */
export const GUIDE_CONF = `set -g status 2
set -g status-format[1] '#[fill=colour24 bg=colour24 fg=colour255] #{@demo_guide}'
bind Space set -g @demo_skip 1
`;

/** Leads through the tour, until that ends, tmux ends or `signal` is raised. */
export async function guide(box, signal) {
  try {
    for (const [at, step] of STEPS.entries())
      await lead(box, step, `${at + 1}/${STEPS.length}`, signal);
    await show(box, THE_END);
  } catch (error) {
    const hasTmux = (await box.panes()).some(Boolean);
    if (hasTmux && !signal.aborted) throw error;
  }
}

/** Shows a step until its outcome is seen, or the user skips it. */
async function lead(box, { goal, type, meanwhile, isDone }, number, signal) {
  await box.tmux('set-option', '-gu', '@demo_skip');
  for (let shown; ; await pause(EVERY_MS, undefined, { signal })) {
    const view = await viewOf(box);
    if (view.isSkipped || isDone(view)) return;
    const line = meanwhile?.(view) || `${goal}:  #[bold fg=colour228]${type}`;
    if (line !== shown) await show(box, `${number} ${(shown = line)}`);
  }
}

const show = (box, line) => box.tmux('set-option', '-g', '@demo_guide', line);

async function viewOf(box) {
  const target = ['-t', `${SESSION}:`];
  const facts = '#{pane_id} #{window_index} #{@demo_skip}';
  const [first, ...lines] = (
    await box.tmux('display-message', '-p', ...target, facts, ';', 'capture-pane', '-p', ...target)
  ).split('\n');
  const [pane, window, skip] = first.split(' ');
  return {
    screen: lines.join('\n'),
    isInFork: window !== '0',
    isIdle: box.pane(pane).session()?.status === 'idle',
    isSkipped: Boolean(skip),
    shop: folderAt(box.project),
    trials: parseJson(readText(dataOf(box, 'explorations.json')))?.trials ?? [],
  };
}
