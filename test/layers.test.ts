import { join } from 'node:path';
import { ESLint } from 'eslint';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { root } from './support/sandbox.ts';

const eslint = new ESLint({ cwd: root });

for (const [file, code, fault] of [
  ['fork/fork.ts', "void import('../merge/merge.ts');", /fork\/ must not use merge\//],
  ['tree/node.ts', "export type { Tree } from './tree.ts';", /cycle runs through tree\/tree\.ts/],
  ['move/move.ts', "export * from '../agents/claude/files.ts';", /through the Agent interface/],
  ['agents/codex/hook.ts', "export * from '../claude/files.ts';", /through the Agent interface/],
  ['ui/tree.ts', "export const odd = provider === 'codex';", /not which agent it is/],
  ['fork/fork.ts', "startWorker('explore');", /fork\/ must not use explore\//],
  ['fork/fork.ts', "export { loadBundle } from '../system/bundles.ts';", /Only an entry/],
  ['merge/merge.ts', "export { git } from '../git/run.ts';", /restricted/],
  ['misc/stuff.ts', 'export {};', /misc is in no layer/],
]) {
  test(`the linter refuses in ${file}: ${code}`, async () => {
    const [{ messages }] = await eslint.lintText(code, {
      filePath: join(root, 'scripts/lib', file),
    });
    assert.match(messages.map(({ message }) => message).join(), fault);
  });
}

test.run();
