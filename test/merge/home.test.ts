import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';
import { lettersTo } from '../support/talk.ts';

test(
  'the work of new --worktree goes to the folder that it was started from',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    box.write('.gitconfig', '[user]\nname = Sam\nemail = sam@example.invalid\n');
    const asker = standIn(box);
    const job = folderAt((await box.json(['new', 'job', '--worktree'])).cwd).write({ b: '1' });
    assert.is((await box.json(['diff', 'job'])).changes.files, 1);
    await box.json(['merge', 'job']);
    assert.is((await box.json(['queue']))[0].merged, true);
    job.write({ b: '2' });
    await box.json(['merge', 'job']);
    await box.json(['merge', '--undo']);
    assert.is(repo.read('b'), '1');

    repo.write({ c: 'c' }).git('add', 'c');
    repo.git('commit', '-qm', 'more');
    await box.json(['sync', 'job']);
    await box.json(['land', 'job', '--from', asker]);
    assert.equal([job.read('c'), repo.git('show', 'HEAD:b'), repo.status()], ['c', '2', []]);
    assert.match(lettersTo(box, asker).join(), '1 commit on the branch main');

    job.write({ d: 'd' });
    await box.json(['off', 'job', '--merge']);
    assert.equal([(await box.json(['gc', 'job']))[0].removed, repo.read('d')], [true, 'd']);
  }),
);

test.run();
