import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  assertOldOrNew,
  atEachStep,
  FAULTS,
  keepHome,
  notRun,
  runWithFault,
} from '../support/faults.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';
import { dataOf, lettersTo } from '../support/talk.ts';

/** Merge and rewind are killed at every step. Other faults strike every few, or all with FORKMUX_TEST_EVERY=1. */
const every = Number(process.env.FORKMUX_TEST_EVERY ?? 7);
const MERGED = { a: lines({ 1: 'mine', 9: 'job' }), added: 'job', draft: 'mine' };

/** Uncommitted work on both sides. `reset` puts the whole home back as it is now. */
async function scene(box) {
  const repo = repositoryAt(box.project, { a: lines(), gone: 'x' });
  const from = ['--from', standIn(box)];
  const job = folderAt((await box.json(['that', 'job', '--worktree', ...from])).cwd);
  job.write({ a: lines({ 9: 'job' }), added: 'job', gone: null });
  repo.write({ a: lines({ 1: 'mine' }), draft: 'mine' });
  const letters = () => lettersTo(box, from[1]);
  return {
    repo,
    job,
    from,
    letters,
    keep: () => keepHome(box),
    mine: repo.files(),
    state: repo.state(),
  };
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
        }
        assert.match(folderAt(dataOf(box, 'copies/1')).read(`${from[1]}.jsonl`), 'answer 1');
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
        assertOldOrNew(repo.files(), mine, MERGED);
        const again = await box.run(['merge', 'job', ...from]);
        assert.match(again.stdout + again.stderr, /Merged job|nothing to merge/);
        assert.equal([repo.files(), job.files(), letters().length], [MERGED, theirs, 1]);
        assert.match(letters()[0], 'a, added, gone');
        await box.json(['merge', '--undo', ...from]);
        assert.equal([repo.files(), repo.state(), letters()], [mine, state, []]);
      };
      await atEachStep(fault, round, { every: fault === 'SIGKILL' ? 1 : every });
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
  'a merge that was killed half way is taken back, but for a file that has been edited since',
  inSandbox(async (box) => {
    const { repo, from, mine } = await scene(box);
    await runWithFault(box, ['merge', 'job', ...from], { matching: /^rename .*\/project\/added$/ });
    assert.equal([repo.read('a'), repo.read('gone')], [MERGED.a, null]);
    repo.write({ a: 'edited' });
    assert.match((await box.run(['merge', 'job', '--dry-run', ...from])).stderr, 'was cut short');
    assert.match(
      (await box.run(['gc'])).stderr,
      /Took back the merge of "job".*edited since.*: a$/,
    );
    assert.equal(repo.files(), { ...mine, a: 'edited' });
  }),
);

test(
  'a disk that is really full, under the project or under our data, loses nothing',
  inSandbox(async (box) => {
    for (const full of [box.project, dataOf(box)]) {
      fs.rmSync(box.home, { recursive: true });
      for (const folder of [box.project, dataOf(box)]) fs.mkdirSync(folder, { recursive: true });
      const mounted = await box.exec('mount', ['-t', 'tmpfs', '-o', 'size=3m', 'tmpfs', full]);
      if (mounted.failed) return notRun(`no small file system can be mounted: ${mounted.stderr}`);
      try {
        const { repo, job, from, mine } = await scene(box);
        const big = randomBytes(100_000).toString('hex');
        job.write({ big });
        const filler = join(full, full === box.project ? '.git/filler' : 'filler');
        assert.throws(() => fs.writeFileSync(filler, Buffer.alloc(4e6)), /ENOSPC/);
        let refusals = 0;
        for (let merged = false; !merged; refusals++) {
          const { exitCode, stderr } = await box.run(['merge', 'job', ...from]);
          merged = repo.read('big') !== null;
          assert.equal(repo.files(), merged ? { ...MERGED, big } : mine);
          if (exitCode !== 0) assert.match(stderr, 'The disk is full');
          assert.ok(refusals < 40, 'the room that is freed does not go to the failed tries');
          fs.truncateSync(filler, fs.statSync(filler).size - 32_768);
        }
        assert.ok(refusals > 3);
        fs.rmSync(filler);
        await box.json(['merge', '--undo', ...from]);
        assert.equal(repo.files(), mine);
      } finally {
        await box.killServer();
        await box.exec('umount', ['-l', full]);
      }
    }
  }),
);

test.run();
