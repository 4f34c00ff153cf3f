import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../../config/load.ts';
import { namesIn, readText, saveFile } from '../../system/files.ts';
import { launcher } from '../../system/installed.ts';
import { type Change, isOurs, placeFile, removeFile } from '../../system/owned-files.ts';
import { packageRoot } from '../../system/paths.ts';
import { shellQuote } from '../../system/text.ts';
import { hookRunner, placeHooks } from '../hook-settings.ts';
import {
  type AgentSetup,
  failure,
  type InstallOptions,
  ok,
  type Part,
  type SlashCommand,
  spellingsOf,
} from '../setup.ts';
import { checkClaude, checkMod, disabledHooks } from './doctor.ts';
import {
  claudeHooks,
  commandFile,
  commandsFolder,
  modFiles,
  modFolder,
  PLUGIN_LAUNCHER,
  pluginFiles,
  settingsFile,
  skillFile,
} from './extensions.ts';
import { isPluginInUse } from './requirements.ts';

/** Command files that do nothing but start get-forked or smart-fork. */
const OLDER_COMMAND =
  /\.claude\/scripts\/fork-(this|that|off|queue|doctor)\.sh|smart-fork\b.*\.[jt]s\b/;

const hooks: Part = {
  name: 'hooks',
  install: () => placeHooks(settingsFile(), claudeHooks(hookRunner())),
  uninstall: () => placeHooks(settingsFile()),
  isVital: () => true,
  check: ({ cwd }) => disabledHooks(cwd) ?? ok('installed'),
};

const skill: Part = {
  name: 'skill',
  install() {
    const shipped = readFileSync(join(packageRoot, 'skills/forkmux/SKILL.md'), 'utf8');
    return placeFile(skillFile(), shipped.split(PLUGIN_LAUNCHER).join(shellQuote(launcher())));
  },
  uninstall: () => removeFile(skillFile()),
};

const commands: Part = {
  name: 'commands',
  install(options) {
    const changes: Change[] = [];
    const wanted = new Set<string>();
    for (const command of slashCommands(options)) {
      const { slash } = command;
      const text = (slash: string): string =>
        commandFile({ ...command, slash }, shellQuote(launcher()));
      const ifKept = `ours is /forkmux:${slash}`;
      const planned = placeFile(fileOf(slash), text(slash), { replaces: OLDER_COMMAND, ifKept });
      changes.push(...planned);
      wanted.add(fileOf(slash));
      if (planned[0]?.action !== 'keep') continue;
      changes.push(...placeFile(fileOf(`forkmux/${slash}`), text(`forkmux:${slash}`)));
      wanted.add(fileOf(`forkmux/${slash}`));
    }
    const retired = commandFiles().filter((path) => !wanted.has(path));
    return [...changes, ...retired.flatMap(removeFile)];
  },
  uninstall: () => commandFiles().flatMap(removeFile),
  isVital: ({ action }) => action === 'add',
};

const mod: Part = {
  name: 'mod',
  install() {
    if (!loadConfig().mod) return mod.uninstall();
    const path = modFolder();
    if (!isOurFolder(path))
      return [{ action: 'keep', path, detail: 'yours; the hooks answer instead' }];
    const files = Object.entries(modFiles());
    if (files.every(([name, text]) => readText(join(path, name)) === text)) return [];
    const apply = (): void => {
      for (const name of ['hooks', 'mod'])
        rmSync(join(path, name), { recursive: true, force: true });
      for (const [name, text] of files) saveFile(join(path, name), text);
    };
    return [{ action: existsSync(path) ? 'update' : 'add', path, apply }];
  },
  uninstall() {
    const path = modFolder();
    const apply = (): void => rmSync(path, { recursive: true, force: true });
    return existsSync(path) && isOurFolder(path) ? [{ action: 'remove', path, apply }] : [];
  },
  check: ({ cwd }) => checkMod(cwd),
};

/** Its manifest is written first, so until then it holds nothing else. */
const isOurFolder = (path: string): boolean =>
  readText(join(path, '.claude-plugin/plugin.json'))?.includes('"forkmux-mod"') ??
  namesIn(path).every((name) => name === '.claude-plugin');

export const claudeSetup: AgentSetup = {
  parts: [hooks, commands, skill, mod],
  checkProgram: checkClaude,
  pluginFiles,
  checksWithoutInstall: (cwd) => ({
    [hooks.name]: () =>
      isPluginInUse(cwd)
        ? (disabledHooks(cwd) ?? ok('from the plugin'))
        : failure('not installed, nor are the slash commands', 'Run: forkmux install'),
    ...(isPluginInUse(cwd) && { [mod.name]: () => checkMod(cwd) }),
  }),
};

function slashCommands({ commands, classicNames }: InstallOptions): SlashCommand[] {
  classicNames ??= commands.some(({ classic }) => classic && isOurs(fileOf(classic)));
  return commands.flatMap((command) => [
    ...spellingsOf(command),
    ...(classicNames && command.classic ? [{ ...command, slash: command.classic }] : []),
  ]);
}

const fileOf = (slash: string): string => join(commandsFolder(), `${slash}.md`);

function commandFiles(): string[] {
  return [commandsFolder(), join(commandsFolder(), 'forkmux')].flatMap((folder) =>
    namesIn(folder)
      .filter((name) => name.endsWith('.md'))
      .map((name) => join(folder, name)),
  );
}
