import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { optionalDependencies } from '../../../../package.json';
import { ok, type Verdict, warning } from '../../agents/setup.ts';
import { hnswlibPrefix, loadHnswlib } from '../../search/vectors/graph.ts';
import { shellLine } from '../../system/text.ts';

const NAME = 'hnswlib-node';

/** npm leaves it out where it does not compile, and npm 12 does not compile it unasked. */
export async function checkHnswlib(): Promise<Verdict> {
  if (await loadHnswlib()) return ok('compiled');
  // With the headers that came with Node, node-gyp downloads none.
  const node = resolve(process.execPath, '../..');
  const hasHeaders = existsSync(join(node, 'include/node/node.h'));
  const command = shellLine([
    ...(hasHeaders ? ['env', `npm_config_nodedir=${node}`] : []),
    ...['npm', 'install', '-g', '--prefix', hnswlibPrefix(), `--allow-scripts=${NAME}`],
    `${NAME}@${optionalDependencies[NAME]}`,
  ]);
  return warning(
    'not compiled, so search by meaning is slower on a large index',
    `With Python, make and a C++ compiler, run: ${command}`,
  );
}
