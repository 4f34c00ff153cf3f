import { confirm, isCancel, select } from '@clack/prompts';
import { execa } from 'execa';
import type { Hit } from '../search/query/rank.ts';
import { installAdvice, installCommand } from '../setup/system-packages.ts';
import { ForkmuxError } from '../system/errors.ts';
import { findProgram } from '../system/programs.ts';
import { oneLine } from '../system/text.ts';
import type { Mode } from '../tree/node.ts';

class Cancelled extends ForkmuxError {
  override readonly exitCode: number = 130;
}

export async function askMode(initialValue: Mode): Promise<Mode> {
  const options: { value: Mode; hint: string }[] = [
    { value: 'session', hint: 'a tmux session of its own' },
    { value: 'window', hint: 'a window beside its parent' },
    { value: 'pane', hint: "a split of its parent's window" },
  ];
  return answer(await select({ message: 'Where should a fork open?', options, initialValue }));
}

export const askYes = async (message: string): Promise<boolean> =>
  answer(await confirm({ message }));

function answer<T>(given: T): Exclude<T, symbol> {
  if (isCancel(given)) throw new Cancelled('interrupted', 'Stopped. Nothing was changed.');
  return given as Exclude<T, symbol>;
}

/** Undefined where the user wants none. */
export async function pickHit(hits: Hit[]): Promise<Hit | undefined> {
  const width = Math.max((process.stdout.columns || 80) - 12, 20);
  const picked = await select({
    message: 'Fork which one? Esc leaves.',
    options: hits.map(({ title }, at) => ({
      value: at,
      label: `${at + 1}. ${oneLine(title, width)}`,
    })),
    maxItems: 6,
  });
  return isCancel(picked) ? undefined : hits[picked as number];
}

/** Where tmux is missing, installs it if the user agrees, and otherwise says how to. */
export async function offerTmux(mayAsk: boolean, note: (text: string) => void): Promise<void> {
  if (findProgram('tmux')) return;
  const command = installCommand('tmux');
  if (command && mayAsk) {
    if (await askYes(`tmux is missing. Run ${command}?`)) {
      await execa(command, { shell: true, stdio: 'inherit', reject: false });
    }
  }
  if (!findProgram('tmux')) note(`Forks open in tmux, which is missing. ${installAdvice('tmux')}`);
}
