import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { namesIn } from '../../system/files.ts';
import { launcher } from '../../system/installed.ts';
import { type Change, isOurs, placeFile, removeFile } from '../../system/owned-files.ts';
import { findProgram } from '../../system/programs.ts';
import { shellQuote } from '../../system/text.ts';
import { hookRunner, placeHooks } from '../hook-settings.ts';
import { type AgentSetup, ok, type Part, type SlashCommand, spellingsOf } from '../setup.ts';
import { checkCodex, checkCodexTrust } from './doctor.ts';
import { codexHooks, hooksFile, skillFiles } from './extensions.ts';
import { codexHome, codexProgram } from './files.ts';
import { codexSkillFile, skillsFolder } from './hook.ts';

const hasCodex = (): boolean =>
  existsSync(codexHome()) || findProgram(codexProgram()) !== undefined;

const hooks: Part = {
  name: 'Codex hooks',
  install() {
    const changes = hasCodex() ? placeHooks(hooksFile(), codexHooks(hookRunner())) : [];
    return changes.map((change) => ({
      ...change,
      detail: `${change.detail}; Codex will ask you to trust them`,
    }));
  },
  uninstall: () => placeHooks(hooksFile()),
  check: ({ cwd, env }) => (hasCodex() ? checkCodexTrust(cwd, env) : ok('no Codex here')),
};

const skills: Part = {
  name: 'Codex skills',
  install({ commands }) {
    if (!hasCodex()) return [];
    const wanted = commands.flatMap((command) =>
      spellingsOf(
        command.name === 'attach' ? { ...command, slashes: [...command.slashes, 'fork'] } : command,
      ),
    );
    const retired = ourSkills().filter((name) => !wanted.some(({ slash }) => slash === name));
    return [...wanted.flatMap(placeSkill), ...retired.flatMap(removeSkill)];
  },
  uninstall: () => ourSkills().flatMap(removeSkill),
  check: () => ok(hasCodex() ? 'up to date' : 'no Codex here'),
};

export const codexSetup: AgentSetup = { parts: [hooks, skills], checkProgram: checkCodex };

function ourSkills(): string[] {
  return namesIn(skillsFolder()).filter(
    (name) => existsSync(codexSkillFile(name)) && isOurs(codexSkillFile(name)),
  );
}

function placeSkill(command: SlashCommand): Change[] {
  const main = codexSkillFile(command.slash);
  const changes = Object.entries(skillFiles(command, shellQuote(launcher()))).flatMap(
    ([name, text]) => placeFile(join(dirname(main), name), text),
  );
  const isTheirs = changes[0]?.action === 'keep';
  return isTheirs ? changes.slice(0, 1) : asOne(command.slash, changes);
}

/** SKILL.md goes last, as it is what shows the folder to be ours. */
function removeSkill(name: string): Change[] {
  const policy = join(skillsFolder(), name, 'agents/openai.yaml');
  return asOne(name, [policy, codexSkillFile(name)].flatMap(removeFile));
}

/** One line for a skill's files. It leaves no empty folder. */
function asOne(name: string, changes: Change[]): Change[] {
  const apply = async (): Promise<void> => {
    for (const change of changes) {
      await change.apply?.();
      const folder = dirname(change.path);
      if (namesIn(folder).length === 0) rmdirSync(folder);
    }
  };
  return changes
    .slice(0, 1)
    .map(({ action }) => ({ action, path: join(skillsFolder(), name), apply }));
}
