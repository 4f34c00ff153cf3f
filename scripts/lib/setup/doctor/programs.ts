import { satisfies } from 'semver';
import { engines } from '../../../../package.json';
import type { Agent } from '../../agents/agent.ts';
import { AGENTS } from '../../agents/registry.ts';
import { type Checks, failure, ok, type Verdict, warning } from '../../agents/setup.ts';
import { shortPath } from '../../system/paths.ts';
import { findProgram, isBefore, programVersion } from '../../system/programs.ts';
import { installAdvice } from '../system-packages.ts';

export function checkNode(): Verdict {
  const { node } = process.versions;
  if (satisfies(node, engines.node)) return ok(`${node}, ${shortPath(process.execPath)}`);
  const cure = `Install a Node that is ${engines.node}.`;
  return isBefore(node, '20')
    ? failure(`${node} is too old for forkmux`, cure)
    : warning(`${node} is not one that all of forkmux's packages support`, cure);
}

export async function checkTmux(): Promise<Verdict> {
  if (!findProgram('tmux'))
    return failure('not on PATH, so no fork can open', installAdvice('tmux'));
  const version = await programVersion('tmux', '-V');
  if (!isBefore(version, '3.2')) return ok(version);
  return failure(
    `${version} cannot open forks (it cannot keep a failed pane's output), nor show the popup or the status segment`,
    'Install tmux 3.2 or later, then restart its server.',
  );
}

export async function checkGit(): Promise<Verdict> {
  if (!findProgram('git')) {
    return warning(
      'not on PATH: no worktrees, code snapshots or code merges',
      installAdvice('git'),
    );
  }
  const version = await programVersion('git');
  return isBefore(version, '2.38')
    ? warning(`${version} cannot merge a fork's code`, 'Install git 2.38 or later.')
    : ok(version);
}

export function agentChecks(): Checks {
  const isInstalled = ({ program, programVariable }: Agent): boolean =>
    findProgram(process.env[programVariable] || program) !== undefined;
  const check = async (agent: Agent): Promise<Verdict> =>
    (await agent.setup()).checkProgram(
      !Object.values(AGENTS).some((other) => other !== agent && isInstalled(other)),
    );
  return Object.fromEntries(
    Object.entries(AGENTS).map(([name, agent]) => [name, () => check(agent)]),
  );
}
