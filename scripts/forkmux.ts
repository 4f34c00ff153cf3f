import type { Runner } from './lib/cli/run.ts';
import { loadBundle } from './lib/system/bundles.ts';

/** Set by the build: the bundle for each name that can be typed, and a program's fixed command. */
declare const BUNDLES: Record<string, string>;
declare const FIXED_ARGUMENTS: string[];

const [bundle, argv] = choose([...FIXED_ARGUMENTS, ...process.argv.slice(2)]);
void loadBundle<Runner>(bundle).main(argv);

function choose([name, ...rest]: string[]): [bundle: string, argv: string[]] {
  if (name === undefined || name === '--help' || name === '-h')
    return ['command-help', rest.filter((word) => word === '--all')];
  if (Object.hasOwn(BUNDLES, name)) return [BUNDLES[name]!, rest];
  return ['command-help', [name, ...rest.filter((word) => word === '--json')]];
}
