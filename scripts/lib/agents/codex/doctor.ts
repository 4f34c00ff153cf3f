import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askProgram, findProgram, programVersion } from '../../system/programs.ts';
import { isOurHook } from '../hook-settings.ts';
import { ok, type Verdict, warning } from '../setup.ts';
import { codexHome, codexProgram } from './files.ts';
import { withServer } from './server.ts';

interface Listing {
  data: { hooks: { command?: string; enabled: boolean; trustStatus: string }[] }[];
}

const COST = 'so each skill costs a model turn and an approval, and no model gets our notes';

/** Asks Codex whether it will run the hooks that are installed. Only the user can trust them. */
export async function checkCodexTrust(cwd: string, env: Record<string, string>): Promise<Verdict> {
  const program = findProgram(codexProgram());
  if (!program || !existsSync(join(codexHome(), 'config.toml'))) {
    return ok('installed; Codex will ask you to trust them');
  }
  const { data } = await withServer({ program, options: [], env }, (call) =>
    call<Listing>('hooks/list', { cwds: [cwd] }),
  );
  const ours = data.flatMap(({ hooks }) => hooks).filter(({ command = '' }) => isOurHook(command));
  if (ours.length === 0) {
    return warning(
      `turned off, ${COST}`,
      "Remove hooks = false from [features] in Codex's config.toml.",
    );
  }
  return ours.every(({ enabled, trustStatus }) => enabled && trustStatus === 'trusted')
    ? ok('installed and trusted')
    : warning(`not all trusted and turned on, ${COST}`, 'Review them with /hooks in Codex.');
}

export async function checkCodex(): Promise<Verdict> {
  const program = codexProgram();
  if (!findProgram(program)) {
    return process.env.FORKMUX_CODEX
      ? warning(`${program} was not found`, 'Correct or unset FORKMUX_CODEX.')
      : ok('not installed');
  }
  const [version, help] = await Promise.all([
    programVersion(program),
    askProgram(program, '--help'),
  ]);
  return help.includes('--no-daemon')
    ? ok(version)
    : warning(`${version} cannot be forked: it has no --no-daemon`, 'Update Codex.');
}
