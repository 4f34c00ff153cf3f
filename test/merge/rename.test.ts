import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

test(
  'a worktree and a merge follow their fork through a rename, even to the name that another had',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    const from = ['--from', standIn(box)];
    const fork = async (name) =>
      folderAt((await box.json(['that', name, '--worktree', ...from])).cwd).write({ [name]: name });
    const [one, two] = [await fork('one'), await fork('two')];
    await box.json(['merge', 'one']);
    await box.json(['rename', 'one', 'keep']);
    await box.json(['rename', 'two', 'one']);
    assert.equal([(await box.json(['merge', '--undo'])).name, repo.read('one')], ['keep', null]);

    assert.match((await box.run(['off', 'keep', 'one'])).stdout, 'forkmux merge keep brings');
    await box.json(['gc', 'one', '--force']);
    assert.equal([one.read('one'), two.read('two')], ['one', null]);
  }),
);

test.run();
