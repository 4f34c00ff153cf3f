import { OLDEST_CLIENT } from '../../../../mod/protocol.ts';
import { loadConfig } from '../../config/load.ts';
import { shortPath } from '../../system/paths.ts';
import { askProgram, findProgram, isBefore, programVersion } from '../../system/programs.ts';
import { plural } from '../../system/text.ts';
import { failure, ok, type Verdict, warning } from '../setup.ts';
import { claudeProgram } from './files.ts';
import { hooksDisabledIn, NEEDED_OPTIONS, policySetting, TELLS_SESSION } from './requirements.ts';
import { runningSessions } from './sessions.ts';

const UPDATE_CLAUDE = 'Run: claude update';

export async function checkClaude(isOnlyAgent: boolean): Promise<Verdict> {
  const program = claudeProgram();
  if (!findProgram(program)) {
    const cure = 'Install Claude Code, or set FORKMUX_CLAUDE to its path.';
    return (isOnlyAgent ? failure : warning)(`${program} was not found`, cure);
  }
  const [version, help] = await Promise.all([
    programVersion(program),
    askProgram(program, '--help'),
  ]);
  const lacking = NEEDED_OPTIONS.filter((option) => !help.includes(option));
  if (lacking.length > 0) {
    return failure(`${version} cannot be forked: it has no ${lacking.join(' or ')}`, UPDATE_CLAUDE);
  }
  const faults = [
    isBefore(version, TELLS_SESSION) &&
      'does not tell commands their conversation, so the model needs tmux or --from to fork',
    // 2.1.191 now and then keeps its last reply off the disk until the next input. Neither it nor
    // 2.1.287 leaves a trace of a /rewind to the first prompt.
    isBefore(version, OLDEST_CLIENT) &&
      `is older than ${OLDEST_CLIENT}, so a fork may lack its last reply or have rewound turns`,
  ].filter(Boolean);
  return faults.length > 0
    ? warning(`${version} ${faults.join('; it ')}`, UPDATE_CLAUDE)
    : ok(version);
}

export function disabledHooks(cwd: string): Verdict | undefined {
  for (const name of ['allowManagedHooksOnly', 'disableAllHooks'] as const) {
    const policy = policySetting(name);
    if (policy)
      return warning(
        `none runs, as ${policy} sets ${name}, so each slash command costs a model turn`,
        'Ask whoever manages that file. The shell commands and tmux keys work without hooks.',
      );
  }
  const file = hooksDisabledIn(cwd);
  if (!file) return undefined;
  return warning(
    'turned off, so each slash command costs a model turn, and nothing is done in the background',
    `Remove disableAllHooks from ${shortPath(file)}.`,
  );
}

/** Which way answers in Claude Code, and why. An open client knows best. */
export async function checkMod(cwd: string): Promise<Verdict> {
  const all = runningSessions();
  const own = all.filter(({ pid }) => pid === Number(process.env.CLAUDE_PID));
  const open = own.length > 0 ? own : all;
  const without = open.filter(({ report }) => !report).length;
  if (open.length > 0 && without === 0) return ok('in use, so the hooks stand down');

  if (!loadConfig().mod) return ok('not in use, as the setting mod is off; the hooks answer');
  if (disabledHooks(cwd))
    return warning('not in use, as hooks are turned off', 'See the line for hooks.');
  const policy = policySetting('allowManagedModsOnly');
  if (policy) return ok(`not in use, as ${policy} sets allowManagedModsOnly; the hooks answer`);
  const version = findProgram(claudeProgram()) && (await programVersion(claudeProgram()));
  if (version && isBefore(version, OLDEST_CLIENT)) {
    return warning(
      `not in use, as it needs Claude Code ${OLDEST_CLIENT} and this is ${version}; the hooks answer`,
      UPDATE_CLAUDE,
    );
  }
  if (without === 0)
    return ok('in use from the next conversation on, unless a policy turns mods off');
  return warning(
    `not running in ${own.length > 0 ? 'this conversation' : plural(without, 'open conversation')}, where the hooks answer`,
    'Start Claude Code again. If it then says that the module was left out, a policy turns mods off.',
  );
}
