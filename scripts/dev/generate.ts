// Writes the files that follow from the commands and settings. `--check` lists stale ones instead.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { format, resolveConfig } from 'prettier';
import { AGENTS } from '../lib/agents/registry.ts';
import { spellingsOf } from '../lib/agents/setup.ts';
import { CONFIG_VERSION } from '../lib/config/file.ts';
import { configSchema } from '../lib/config/schema.ts';
import { namesIn, readText } from '../lib/system/files.ts';
import { collectCatalog } from './catalog.ts';
import { inCheckout } from './checkout.ts';
import { manPage, markdownReference, settingsTable } from './reference.ts';

const catalog = await collectCatalog();

const files = new Map<string, string | undefined>();

for (const file of namesIn(inCheckout('commands'))) files.set(`commands/${file}`, undefined);

files.set('docs/forkmux.1', manPage(catalog));

const formatted: Record<string, string | object> = {
  'docs/config.schema.json': jsonSchema(),
  'docs/commands.md': markdownReference(catalog),
  'docs/configuration.md': readText(inCheckout('docs/configuration.md'))!.replace(
    /^\| Setting .*(\n\|.*)*/m,
    settingsTable,
  ),
};
const slashCommands = catalog.flatMap(spellingsOf);
for (const agent of Object.values(AGENTS)) {
  for (const [file, content] of Object.entries(
    (await agent.setup()).pluginFiles?.(slashCommands) ?? {},
  )) {
    if (typeof content === 'string') files.set(file, content);
    else formatted[file] = content;
  }
}
for (const [file, content] of Object.entries(formatted)) {
  const filepath = inCheckout(file);
  const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
  files.set(file, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}

for (const [file, text] of files) {
  const path = inCheckout(file);
  if (readText(path) === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is out of date. Run npm run generate.`);
    process.exitCode = 1;
  } else if (text === undefined) {
    rmSync(path);
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

function jsonSchema(): object {
  const { $schema, properties } = toJsonSchema(configSchema, {
    errorMode: 'ignore',
    overrideSchema: ({ jsonSchema }) =>
      jsonSchema.type === 'object' ? { ...jsonSchema, additionalProperties: false } : undefined,
  });
  return {
    $schema,
    title: "forkmux's config.json",
    type: 'object',
    allowComments: true,
    allowTrailingCommas: true,
    properties: { $schema: { type: 'string' }, version: { const: CONFIG_VERSION }, ...properties },
    additionalProperties: false,
  };
}
