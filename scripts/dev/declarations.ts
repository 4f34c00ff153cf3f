// Writes the library's types. It takes longer than the whole build, so only packing does it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateDtsBundle } from 'dts-bundle-generator';
import { PROVIDERS } from '../lib/agents/registry.ts';
import { packageRoot } from '../lib/system/paths.ts';

const [types] = generateDtsBundle(
  [{ filePath: join(packageRoot, 'scripts/library.ts'), output: { noBanner: true } }],
  // It checks no types: an optional package that failed to install must not fail the install.
  { preferredConfigPath: join(packageRoot, 'scripts/dev/declarations.json') },
);
// Programs get the names of the agents, which our own code must not depend on.
const providers = PROVIDERS.map((name) => JSON.stringify(name)).join(' | ');
writeFileSync(
  join(packageRoot, 'dist/library.d.cts'),
  types!.replace('type Provider = string;', `type Provider = ${providers};`),
);
