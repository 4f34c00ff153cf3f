import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

const FORMATS = ['worktrees', 'snapshots', 'merges'];
const fixture = (name) => fs.readFileSync(`${root}test/fixtures/formats/${name}-v1.json`, 'utf8');

/** The fork "job" has been merged and its worktree removed, as format 1 records it. */
function stored(box) {
  const repo = repositoryAt(box.project, { a: 'old' });
  const [id, head] = [standIn(box), repo.git('rev-parse', 'HEAD')];
  const values = { id, head, home: box.home, 'old tree': repo.git('write-tree') };
  values['new tree'] = repo.commit({ a: 'new' }).git('write-tree');
  const data = folderAt(`${box.home}/.local/share/forkmux`);
  for (const name of FORMATS)
    data.write({ [`${name}.json`]: fixture(name).replace(/<(.+?)>/g, (_, key) => values[key]) });
  const letter = `inbox/${id}/${JSON.parse(fixture('merges')).merges[0].letter}`;
  data.write({
    [`snapshots/saved/${id}.jsonl`]: fs.readFileSync(box.transcript(id)),
    [letter]: 'digest',
  });
  return { repo, data, letter, from: ['--from', id] };
}

test(
  'opens worktrees, snapshots and merges of format 1',
  inSandbox(async (box) => {
    const { repo, data, letter, from } = stored(box);
    const [{ name, turn }] = await box.json(['snapshots']);
    assert.equal([name, turn], ['auto-before-merge-1767610800-1', 1]);
    const { cwd } = await box.json(['that', 'again', '--at', name, '--worktree', ...from]);
    assert.is(folderAt(cwd).read('a'), 'old');
    assert.is((await box.json(['merge', '--undo', ...from])).name, 'job');
    assert.equal([repo.read('a'), data.read(letter)], ['old', null]);
  }),
);

test(
  'a newer or damaged file is refused untouched, and no code changes',
  inSandbox(async (box) => {
    const { repo, data, from } = stored(box);
    for (const file of FORMATS.map((name) => `${name}.json`)) {
      const good = data.read(file);
      const cases = {
        newer_format: good.replace('"version": 1', '"version": 9'),
        damaged_records: good.slice(0, 90),
      };
      for (const [code, text] of Object.entries(cases)) {
        data.write({ [file]: text });
        const { stdout } = await box.run(['merge', '--undo', '--force', '--json', ...from]);
        assert.is(JSON.parse(stdout).error.code, code);
        assert.equal([data.read(file), repo.read('a')], [text, 'new']);
      }
      data.write({ [file]: good });
    }
  }),
);

test.run();
