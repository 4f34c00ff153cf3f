import { shortPath } from '../../system/paths.ts';
import { askProgram, findProgram, isBefore, programVersion } from '../../system/programs.ts';
import { failure, ok, type Verdict, warning } from '../setup.ts';
import { claudeProgram } from './files.ts';
import {
  HIDES_FULL_REWIND,
  hooksDisabledIn,
  NEEDED_OPTIONS,
  TELLS_SESSION,
} from './requirements.ts';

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
    !isBefore(HIDES_FULL_REWIND, version) &&
      'hides a /rewind to the first prompt, so a fork straight after one has the rewound turns',
  ].filter(Boolean);
  return faults.length > 0
    ? warning(`${version} ${faults.join('; it ')}`, UPDATE_CLAUDE)
    : ok(version);
}

export function disabledHooks(cwd: string): Verdict | undefined {
  const file = hooksDisabledIn(cwd);
  if (!file) return undefined;
  return warning(
    'turned off, so each slash command costs a model turn, and nothing is done in the background',
    `Remove disableAllHooks from ${shortPath(file)}.`,
  );
}
