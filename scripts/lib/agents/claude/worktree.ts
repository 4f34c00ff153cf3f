import { join, resolve } from 'node:path';
import { bestEffort } from '../../system/errors.ts';
import { parseJson, readText } from '../../system/files.ts';
import { claudeHome, isWithin, userPath } from '../../system/paths.ts';
import type { Launch } from '../../tree/node.ts';
import type { WorktreeMove } from '../agent.ts';
import { optionsIn } from './options.ts';

interface Permissions {
  allow?: string[];
  ask?: string[];
  deny?: string[];
  additionalDirectories?: string[];
}

const PROJECT_SETTINGS = ['.claude/settings.json', '.claude/settings.local.json'];
const DENIES = /^--disallowed-?[Tt]ools$/;

/**
 * A launch for a worktree. A rule that forbids something in the parent's checkout forbids it in both,
 * and where the fork could edit that checkout without being asked, it may not at all.
 */
export function inWorktree(launch: Launch, { paths, cwd, parentCwd }: WorktreeMove): Launch {
  const { from, to, text } = paths;
  const given = [...optionsIn(['claude', ...launch.options])];
  const valuesOf = (flag: RegExp): string[] =>
    given.flatMap(([name, ...values]) => (flag.test(name) ? values : []));
  const project = (...folders: string[]): Permissions[] =>
    folders.flatMap((folder) => PROJECT_SETTINGS.map((file) => permissionsIn(join(folder, file))));
  const [parents, own] = [project(from, parentCwd), project(to, cwd)];
  const shared = [join(claudeHome(), 'settings.json'), ...valuesOf(/^--settings$/)].map(
    permissionsIn,
  );
  const all = [
    ...shared,
    ...parents,
    {
      deny: valuesOf(DENIES),
      allow: valuesOf(/^--allowed-?[Tt]ools$/),
      additionalDirectories: valuesOf(/^--add-dir$/),
    },
  ];

  const rules = (among: Permissions[], ...keys: (keyof Permissions)[]): string[] =>
    among
      .flatMap((each) => keys.flatMap((key) => (Array.isArray(each[key]) ? each[key] : [])))
      .map(String);
  const asking = new Set(rules(own, 'ask'));
  const moved = [
    ...rules(all, 'deny'),
    ...rules(all, 'ask').filter((rule) => !asking.has(text(rule, true))),
  ]
    .filter((rule) => text(rule, true) !== rule)
    .flatMap((rule) => [rule, text(rule, true)]);
  // Files from an earlier turn or another ref may lack today's rules.
  const lost = rules(parents, 'deny').filter((rule) => !rules(own, 'deny').includes(text(rule)));

  const reaches = (folder: string): boolean => isWithin(folder, from) || isWithin(from, folder);
  const isFree =
    ['bypassPermissions', 'auto'].includes(launch.permissionMode ?? '') ||
    launch.options.includes('--allow-dangerously-skip-permissions') ||
    rules(all, 'allow').some((rule) =>
      /(^|[\s,])(Edit|Write|MultiEdit|NotebookEdit)($|[\s,]|\((\/\/|~))/.test(rule),
    ) ||
    rules([...shared, ...parents], 'additionalDirectories').some((folder) =>
      reaches(userPath(folder, cwd)),
    ) ||
    valuesOf(/^--add-dir$/).some((folder) => reaches(resolve(cwd, text(folder))));
  // A wildcard stands for each character that a rule cannot hold.
  const guard =
    isFree && !isWithin(from, to) ? [`Edit(/${from.replace(/[\\*?[\](),\n]/g, '?')}/**)`] : [];

  const denied = [...new Set([...moved, ...lost, ...guard])];
  const options = launch.options.map((option) => text(option));
  return {
    ...launch,
    options: denied.length > 0 ? [...options, '--disallowedTools', ...denied] : options,
  };
}

/** `settings` is a file's path, or JSON. */
function permissionsIn(settings: string): Permissions {
  const text = settings.trimStart().startsWith('{')
    ? settings
    : bestEffort(() => readText(settings));
  return parseJson<{ permissions?: Permissions } | null>(text)?.permissions ?? {};
}
