import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertOldOrNew, atEachStep, keepHome } from '../support/faults.ts';
import { repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { lettersTo, talk } from '../support/talk.ts';

test(
  'after SIGKILL at any step of rewind, the next one finishes it, with one letter and one undo',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a', 'keys/id': 'secret' });
    fs.chmodSync(repo.path('keys/id'), 0o600);
    const good = repo.bytes();
    const { turn, from, id } = talk(box);
    await turn('wreck it', () =>
      repo.write({ a: 'wrecked', keys: null }).write({ keys: 'a file' }),
    );
    const [wrecked, reset] = [repo.write({ mine: 'only here' }).bytes(), keepHome(box)];
    await atEachStep('SIGKILL', async (run) => {
      reset();
      await run(box, ['rewind', '0', ...from]);
      assertOldOrNew(repo.bytes(), wrecked, good);
      await box.json(['rewind', '0', ...from]);
      assert.equal([repo.bytes(), lettersTo(box, id).length], [good, 1]);
      await box.json(['rewind', '--undo', ...from]);
      assert.equal([repo.bytes(), lettersTo(box, id)], [wrecked, []]);
    });
  }),
);

test.run();
