import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { CatalogEntry, CommandSpec } from '../lib/cli/command.ts';
import { packageRoot } from '../lib/system/paths.ts';

const NOT_COMMANDS = ['forkmux', 'hook', 'library'];

/** The names of the TypeScript files in a folder of the project. */
function modulesIn(folder: string): string[] {
  return readdirSync(join(packageRoot, folder))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => file.slice(0, -3));
}

/** Every command's description, from the source. */
export async function collectCatalog(): Promise<CatalogEntry[]> {
  const catalog: CatalogEntry[] = [];
  for (const name of modulesIn('scripts').filter((name) => !NOT_COMMANDS.includes(name))) {
    const command = (await import(`../${name}.ts`)) as { default: CommandSpec };
    const { aliases = [], slash = `fork-${name}` } = command.default;
    const slashes = new Set([...[name, ...aliases].map((each) => `fork-${each}`), slash]);
    catalog.push({ name, ...command.default, slash, slashes: [...slashes] });
  }
  return catalog;
}
