import { environmentFor } from '../fork/inherit.ts';
import { filesOf, sideAt } from '../git/sides.ts';
import { environmentIn } from '../git/worktree/paths.ts';
import { runCommand } from '../history/check.ts';
import { noteWork } from '../navigate/note-facts.ts';
import { isFolder } from '../system/files.ts';
import { noteFact } from '../tree/facts.ts';
import type { Node } from '../tree/node.ts';
import type { CheckResult } from './trials.ts';

/** Runs the user's check in a fork's folder, with the variables of its agent, `pid`. */
export async function runCheck(
  command: string,
  node: Node,
  pid: number | undefined,
  seconds?: number,
): Promise<CheckResult> {
  const { id, name, cwd } = node;
  if (!isFolder(cwd)) return unrunnable(`The folder ${cwd} is gone.`);
  const env = {
    ...environmentIn(cwd, environmentFor(pid)),
    FORKMUX_ID: id,
    FORKMUX_FORK_NAME: name,
  };
  const run = await runCommand(command, { cwd, env, seconds });
  const tree = await treeIn(cwd).catch(() => undefined);
  noteFact(node, 'check', {
    state: run.timed_out ? 'timed_out' : run.passed ? 'passed' : 'failed',
    tree,
  });
  await noteWork(node);
  return { ...run, tree };
}

export const unrunnable = (output: string): CheckResult => ({
  passed: false,
  seconds: 0,
  exit_code: null,
  timed_out: false,
  output,
});

/** Names a folder's files as they are now. Undefined outside git. */
export async function treeIn(cwd: string): Promise<string | undefined> {
  const side = await sideAt(cwd);
  return side && (await filesOf(side)).tree;
}
