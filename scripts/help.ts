import { Command } from 'commander';
import { version } from '../package.json';
import { type CatalogEntry, defineCommand, GROUPS, readCatalog } from './lib/cli/command.ts';
import { parseArguments } from './lib/cli/parse.ts';
import { UsageError } from './lib/system/errors.ts';
import { table } from './lib/ui/table.ts';

/** In the order of the work. */
const EVERYDAY = 'new that this tree checkout explore diff merge off rewind search to why'.split(
  ' ',
);

/** Words that other tools have taught people, with the command that does it here. */
const MEANT: Record<string, string> = {
  fork: 'that',
  ls: 'tree',
  switch: 'checkout',
  resume: 'checkout',
  go: 'checkout',
  close: 'off',
  kill: 'off',
  find: 'search',
  grep: 'search',
  blame: 'why',
  pick: 'merge',
  undo: 'rewind',
  reset: 'rewind',
  start: 'new',
};

export default defineCommand<{ command?: string; version?: boolean; all?: boolean }>({
  summary: 'List the commands, or explain one',
  group: 'Set-up',
  arguments: [{ usage: '[command]', description: 'the command to explain' }],
  options: [
    { flags: '-a, --all', description: 'list every command' },
    { flags: '-V, --version', description: "print forkmux's version" },
  ],
  examples: ['forkmux help that'],
  async run(input) {
    if (input.version) return { json: { version }, text: () => version };
    const catalog = readCatalog();
    if (input.command) {
      const entry = find(catalog, input.command);
      const { help } = parseArguments(entry.name, entry, ['--help']) as { help: string };
      return { json: entry, text: () => help };
    }
    return {
      json: catalog,
      text(style) {
        const row = (name: string): string[] => {
          const entry = find(catalog, name);
          return [`  ${name}`, entry.summary];
        };
        const rows = input.all
          ? GROUPS.flatMap((title) => [
              [''],
              [style.bold(title)],
              ...catalog.filter(({ group }) => group === title).map(({ name }) => row(name)),
            ])
          : [[''], ...EVERYDAY.map(row)];
        return [
          'Usage: forkmux NAME, or /fork-NAME in Claude Code, or $fork-NAME in Codex',
          table(rows),
          '',
          ...(input.all ? [] : ['forkmux help --all lists every command.']),
          'forkmux help NAME has options and examples.',
        ].join('\n');
      },
    };
  },
});

function find(catalog: CatalogEntry[], typed: string): CatalogEntry {
  const namesOf = ({ name, slashes, aliases = [] }: CatalogEntry): string[] => [
    name,
    ...aliases,
    ...slashes,
  ];
  const entry = catalog.find((entry) => namesOf(entry).includes(typed));
  if (entry) return entry;

  if (Object.hasOwn(MEANT, typed))
    throw new UsageError(`There is no command "${typed}". Did you mean forkmux ${MEANT[typed]}?`);
  // commander words the refusal, with the nearest names.
  let refusal = '';
  const program = new Command()
    .exitOverride()
    .configureOutput({ outputError: (text) => (refusal = text) });
  for (const name of new Set(catalog.flatMap(namesOf))) program.command(name);
  try {
    program.parse([typed], { from: 'user' });
  } catch {
    refusal = refusal.replace(/^error: /, '');
  }
  throw new UsageError(`${refusal}forkmux help --all lists the commands.`);
}
