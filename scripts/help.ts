import { Command } from 'commander';
import { version } from '../package.json';
import { type CatalogEntry, defineCommand, GROUPS, readCatalog } from './lib/cli/command.ts';
import { parseArguments } from './lib/cli/parse.ts';
import { UsageError } from './lib/system/errors.ts';
import { table } from './lib/ui/table.ts';

const WIDTH_WITH_SLASH_NAMES = 103;

export default defineCommand<{ command?: string; version?: boolean }>({
  summary: 'List the commands, or explain one',
  group: 'Set-up',
  arguments: [{ usage: '[command]', description: 'the command to explain' }],
  options: [{ flags: '-V, --version', description: "print forkmux's version" }],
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
        const isWide = (process.stdout.columns || Infinity) >= WIDTH_WITH_SLASH_NAMES;
        const rows = GROUPS.flatMap((title) => [
          [''],
          [style.bold(title)],
          ...catalog
            .filter(({ group }) => group === title)
            .map(({ name, summary, slash }) => [
              `  ${name}`,
              ...(isWide ? [style.dim(slash ? `/${slash}` : '')] : []),
              summary,
            ]),
        ]);
        return `Usage: forkmux <command> [options]\n${table(rows)}\n\nforkmux <command> --help has options and examples.`;
      },
    };
  },
});

function find(catalog: CatalogEntry[], typed: string): CatalogEntry {
  const namesOf = ({ name, slash, aliases = [] }: CatalogEntry): string[] => [
    name,
    ...aliases,
    ...(slash ? [slash] : []),
  ];
  const entry = catalog.find((entry) => namesOf(entry).includes(typed));
  if (entry) return entry;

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
  throw new UsageError(`${refusal}forkmux --help lists the commands.`);
}
