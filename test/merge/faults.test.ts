import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { atEachStep, FAULTS } from '../support/faults.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { cli, inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

/** CI strikes every few steps, and FORKMUX_TEST_EVERY=1 strikes them all. */
const every = Number(process.env.FORKMUX_TEST_EVERY ?? 7);
const MERGED = { a: lines({ 1: 'mine', 9: 'job' }), added: 'job', draft: 'mine' };

/** Uncommitted work on both sides. `reset` puts the whole home back as it is now. */
async function scene(box) {
  const repo = repositoryAt(box.project, { a: lines(), gone: 'x' });
  const from = ['--from', standIn(box)];
  const job = folderAt((await box.json(['that', 'job', '--worktree', ...from])).cwd);
  job.write({ a: lines({ 9: 'job' }), added: 'job', gone: null });
  repo.write({ a: lines({ 1: 'mine' }), draft: 'mine' });
  const data = join(box.home, '.local/share/forkmux');
  const letters = () => {
    const inbox = join(data, 'inbox', from[1]);
    const names = fs.existsSync(inbox) ? fs.readdirSync(inbox) : [];
    return names.filter((name) => name.endsWith('.txt')).map(folderAt(inbox).read);
  };
  const keep = () => {
    const copy = fs.mkdtempSync(join(box.base, 'copy-'));
    fs.cpSync(box.home, copy, { recursive: true });
    return () => {
      fs.rmSync(box.home, { recursive: true, maxRetries: 5 });
      fs.cpSync(copy, box.home, { recursive: true });
    };
  };
  return { repo, job, from, letters, keep, mine: repo.files(), state: repo.state() };
}

function assertExplained(fault, { struck, exitCode, stderr }) {
  if (fault !== 'SIGKILL' && struck && exitCode !== 0) assert.match(stderr, /disk is (full|read)/);
}

for (const fault of FAULTS) {
  test(
    `after ${fault} in snapshot, it is whole or absent, and older ones are whole`,
    inSandbox(async (box) => {
      const { repo, from, keep, mine, state } = await scene(box);
      await box.json(['snapshot', 'old', ...from]);
      const reset = keep();
      const round = async (run) => {
        reset();
        assertExplained(fault, await run(box, ['snapshot', 'new', ...from]));
        const again = await box.run(['snapshot', 'new', ...from]);
        assert.match(again.stdout + again.stderr, /Saved new|already a snapshot/);
        const all = await box.json(['snapshots']);
        assert.equal(
          all.map(({ name }) => name),
          ['old', 'new'],
        );
        for (const { id } of all) {
          assert.is(repo.git('show', `refs/forkmux/${id}:draft`), 'mine');
          const copy = folderAt(join(box.home, '.local/share/forkmux/snapshots', id));
          assert.match(copy.read(`${from[1]}.jsonl`), 'answer 1');
        }
        assert.equal([repo.files(), repo.state()], [mine, state]);
      };
      await atEachStep(fault, round, { every });
    }),
  );

  test(
    `after ${fault} in merge, the next one finishes it, with one digest and one undo`,
    inSandbox(async (box) => {
      const { repo, job, from, letters, keep, mine, state } = await scene(box);
      const [reset, theirs] = [keep(), job.files()];
      const round = async (run) => {
        reset();
        assertExplained(fault, await run(box, ['merge', 'job', ...from]));
        const again = await box.run(['merge', 'job', ...from]);
        assert.match(again.stdout + again.stderr, /Merged job|nothing to merge/);
        assert.equal([repo.files(), job.files(), letters().length], [MERGED, theirs, 1]);
        assert.match(letters()[0], 'a, added, gone');
        await box.json(['merge', '--undo', ...from]);
        assert.equal([repo.files(), repo.state(), letters()], [mine, state, []]);
      };
      await atEachStep(fault, round, { every });
    }),
  );
}

test(
  'after SIGKILL in merge --undo, the next one finishes it',
  inSandbox(async (box) => {
    const { repo, from, keep, mine } = await scene(box);
    await box.json(['merge', 'job', ...from]);
    const reset = keep();
    const round = async (run) => {
      reset();
      await run(box, ['merge', '--undo', ...from]);
      const again = await box.run(['merge', '--undo', ...from]);
      assert.match(again.stdout + again.stderr, /Undid|Nothing has been merged/);
      assert.equal(repo.files(), mine);
      await box.json(['merge', 'job', ...from]);
      assert.equal(repo.files(), MERGED);
    };
    await atEachStep('SIGKILL', round, { every });
  }),
);

test(
  'after SIGKILL in gc, the unmerged work that it was to remove can still be merged',
  inSandbox(async (box) => {
    const { repo, from, keep } = await scene(box);
    await box.json(['off', 'job']);
    const reset = keep();
    const round = async (run) => {
      reset();
      await run(box, ['gc', '--force']);
      await box.json(['gc', '--force']);
      await box.json(['merge', 'job', ...from]);
      assert.equal(repo.files(), MERGED);
    };
    await atEachStep('SIGKILL', round, { every });
  }),
);

test(
  'where git cannot finish writing a file, the error says how to get the files back',
  inSandbox(async (box) => {
    const { repo, job, from, mine } = await scene(box);
    job.write({ big: 'x'.repeat(5_000_000) });
    const limited = ['-c', 'ulimit -f 1000; exec "$@"', 'sh', 'node', cli, 'merge', 'job', ...from];
    const { stderr } = await box.exec('sh', limited);
    assert.match(stderr, /cut short.*auto-before-merge.*merge --undo --force/);
    assert.not.equal(repo.files(), mine);
    await box.json(['merge', '--undo', '--force', ...from]);
    assert.equal(repo.files(), mine);
    await box.json(['merge', 'job', ...from]);
    assert.is(repo.read('big').length, 5_000_000);
  }),
);

test.run();
