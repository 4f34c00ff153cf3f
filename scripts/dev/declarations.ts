// Writes the library's types. It takes longer than the whole build, so only packing does it.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROVIDERS } from '../lib/agents/registry.ts';
import { filesUnder, replaceFile } from '../lib/system/files.ts';
import { packageRoot } from '../lib/system/paths.ts';

// npm prepares the clone of a git URL twice, and the second time finds the first's result.
const hash = createHash('sha256');
for (const file of ['package-lock.json', 'tsconfig.json', ...filesUnder(packageRoot, 'scripts')])
  hash.update(file).update(readFileSync(join(packageRoot, file)));
const cached = join(packageRoot, 'node_modules/.cache/forkmux-types', hash.digest('hex'));

if (!existsSync(cached)) replaceFile(cached, await generate());
writeFileSync(join(packageRoot, 'dist/library.d.cts'), readFileSync(cached));

async function generate(): Promise<string> {
  const { generateDtsBundle } = await import('dts-bundle-generator');
  const [types] = generateDtsBundle(
    [{ filePath: join(packageRoot, 'scripts/library.ts'), output: { noBanner: true } }],
    // It checks no types: an optional package that failed to install must not fail the install.
    { preferredConfigPath: join(packageRoot, 'scripts/dev/declarations.json') },
  );
  // Programs get the names of the agents, which our own code must not depend on.
  const providers = PROVIDERS.map((name) => JSON.stringify(name)).join(' | ');
  return types!.replace('type Provider = string;', `type Provider = ${providers};`);
}
