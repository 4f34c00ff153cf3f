import { getDefault } from 'valibot';
import { version } from '../../package.json';
import type { Argument, CatalogEntry, Option } from '../lib/cli/command.ts';
import { SETTINGS, takes } from '../lib/config/settings.ts';

const GROUPS = ['Fork', 'Code', 'Find', 'Carry', 'Set-up'];

const SHARED = [
  'Every command is forkmux NAME in a shell, /fork-NAME in Claude Code and $fork-NAME in Codex. Each takes --help, and --json to print its result as JSON.',
  'Results go to standard output; progress and errors go to standard error. The exit status is 0 when done, 1 when refused or failed, 2 for wrong usage and 130 when interrupted. With --json an error is {"error": {"code", "message"}}.',
];

/** docs/commands.md. */
export function markdownReference(catalog: CatalogEntry[]): string {
  const prose = (text: string): string =>
    text.replace(/`[^`]*`|[<*_|$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  const code = (text: string): string => `\`${text.replaceAll('|', '\\|')}\``;
  const table = (head: string[], rows: string[][]): string =>
    [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

  const overview = inGroups(catalog)
    .flatMap(([, commands]) => commands)
    .map(({ name, summary }) => [`[${name}](#${name})`, prose(summary)]);
  const section = (command: CatalogEntry): string[] => {
    const rows = inputsOf(command).map(([term, meaning]) => [code(term), prose(meaning)]);
    return [
      `### ${command.name}`,
      code(usageOf(command)),
      prose(aboutOf(command)),
      ...(rows.length > 0 ? [table(['Argument or option', 'Meaning'], rows)] : []),
      ['```sh', ...command.examples, '```'].join('\n'),
    ];
  };
  return [
    '# Commands',
    '<!-- Made by `npm run generate` from the commands in scripts/. -->',
    ...SHARED,
    table(['Name', 'Does'], overview),
    ...inGroups(catalog).flatMap(([group, commands]) => [
      `## ${group}`,
      ...commands.flatMap(section),
    ]),
  ].join('\n\n');
}

/** forkmux(1). */
export function manPage(catalog: CatalogEntry[]): string {
  const roff = (text: string): string =>
    `\\&${text}`
      .replace(/(?<!^)\\/g, '\\e')
      .replace(/[-'`]/g, (mark) => ({ '-': '\\-', "'": '\\(aq', '`': '\\(ga' })[mark]!)
      .replace(/[^\0-\x7f]/gu, (character) => {
        return `\\[u${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}]`;
      });
  const section = (command: CatalogEntry): string[] => [
    '.SS',
    roff(usageOf(command)),
    roff(aboutOf(command)),
    ...inputsOf(command).flatMap(([term, meaning]) => ['.TP', `.B ${roff(term)}`, roff(meaning)]),
    ...['.PP', '.RS', '.nf', ...command.examples.map(roff), '.fi', '.RE'],
  ];
  return [
    '.\\" forkmux: made by npm run generate from the commands in scripts/',
    `.TH FORKMUX 1 "" "forkmux ${version}"`,
    '.ad l',
    '.nh',
    '.SH NAME',
    'forkmux \\- fork, compare, merge and find Claude Code and Codex conversations in tmux',
    '.SH SYNOPSIS',
    '.B forkmux',
    '.I command',
    '[options] [arguments]',
    '.SH DESCRIPTION',
    SHARED.map(roff).join('\n.PP\n'),
    ...inGroups(catalog).flatMap(([group, commands]) => [
      `.SH ${roff(group.toUpperCase())} COMMANDS`,
      ...commands.flatMap(section),
    ]),
    '.SH SETTINGS',
    roff('They are kept in ~/.config/forkmux/config.json. A variable beats that file.'),
    ...SETTINGS.flatMap(({ name, variable, description }) => [
      '.TP',
      `.B ${roff(`${name}, ${variable}`)}`,
      roff(description),
    ]),
    '.SH SEE ALSO',
    'tmux(1), git\\-worktree(1)',
    '',
  ].join('\n');
}

/** The table of settings in docs/configuration.md. */
export function settingsTable(): string {
  const rows = SETTINGS.map((setting) => {
    const fallback = String(getDefault(setting.schema) ?? '');
    const { name, variable, description, choices } = setting;
    const meaning = choices?.some((choice) => typeof choice === 'string')
      ? `${description} Takes ${takes(setting)}.`
      : description;
    return `| \`${name}\` | \`${variable}\` | ${fallback && `\`${fallback}\``} | ${meaning} |`;
  });
  return ['| Setting | Variable | Default | Meaning |', '|-|-|-|-|', ...rows].join('\n');
}

const inGroups = (catalog: CatalogEntry[]): [string, CatalogEntry[]][] =>
  GROUPS.map((title) => [title, catalog.filter(({ group }) => group === title)]);

const usageOf = ({ name, arguments: taken = [] }: CatalogEntry): string =>
  ['forkmux', name, ...taken.map(({ usage }) => usage)].join(' ');

function aboutOf({ name, summary, details, slash, classic, aliases = [] }: CatalogEntry): string {
  const others = [
    ...aliases.map((alias) => `forkmux ${alias}`),
    slash !== `fork-${name}` && `/${slash}`,
    classic && `/${classic} after install --classic-names`,
  ].filter(Boolean);
  return [`${summary}.`, details, others.length > 0 && `Also ${others.join(', ')}.`]
    .filter(Boolean)
    .join(' ');
}

function inputsOf(command: CatalogEntry): [term: string, meaning: string][] {
  const inputs: (Argument | Option)[] = [...(command.arguments ?? []), ...(command.options ?? [])];
  return inputs.map((input) => [
    'usage' in input ? input.usage : input.flags,
    input.choices ? `${input.description} (${input.choices.join(', ')})` : input.description,
  ]);
}
