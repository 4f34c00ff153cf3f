/** A home that the first release made, with its forks still open, goes on under this one. */
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ACCEPT_EDITS, write } from '../support/editing.ts';
import { buildRelease } from '../support/released.ts';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { paneNamed } from '../support/scene.ts';
import { pastConversation } from '../support/stand-in.ts';

const release = await buildRelease();
const load = createRequire(import.meta.url);

test('every released command, name, option and export is still there', () => {
  const [was, now] = [release, join(root, 'dist')].map((dist) => load(join(dist, 'catalog.json')));
  for (const { name, slash, aliases = [], options = [] } of was) {
    const command = now.find((each) => each.name === name);
    if (slash) assert.is(command.slash, slash);
    for (const alias of aliases) assert.ok(command.aliases.includes(alias), alias);
    const flags = command.options?.flatMap(({ flags }) => flags.match(/(?<!\S)-[\w-]+/g));
    for (const flag of options.flatMap(({ flags }) => flags.match(/(?<!\S)-[\w-]+/g)))
      assert.ok(flags.includes(flag), `${name} ${flag}`);
  }
  const exported = load(join(root, 'dist/library.cjs'));
  for (const name of Object.keys(load(join(release, 'library.cjs'))))
    assert.ok(name in exported, name);
});

test(
  'open forks, snapshots, worktrees, merges and the archive survive an upgrade',
  inSandbox(async (box) => {
    const old = async (...args) => {
      const program = join(release, 'forkmux.cjs');
      const { stdout } = await box.exec('node', [program, ...args, '--json'], { reject: true });
      return JSON.parse(stdout);
    };
    const repo = repositoryAt(box.project, { 'app.js': lines() });
    await old('install', '--yes', '--tmux');
    const archived = pastConversation(box, { text: 'an old note on medlars' });
    await old('detect', 'medlars');
    fs.rmSync(box.transcript(archived));
    const parent = await box.claude({ args: ACCEPT_EDITS });
    await parent.ask('the secret word is kumquat');
    repo.write({ 'draft.txt': 'first draft' });
    await old('snapshot', 'early', '--from', parent.id);
    repo.write({ 'draft.txt': 'second draft' });
    const forks = {};
    for (const [name, line] of [
      ['merged', 1],
      ['open', 9],
    ]) {
      const node = await old('that', name, '--from', parent.id, '--worktree', '--wait');
      forks[name] = box.pane(node.pane_id);
      await write(
        box,
        forks[name],
        `edit ${name}`,
        folderAt(node.cwd),
        'app.js',
        lines({ [line]: name }),
      );
    }
    await old('that', 'untouched', '--from', parent.id, '--wait');
    await old('off', 'untouched');
    await old('merge', 'merged');
    const before = { tree: await old('queue', '--all'), snapshots: await old('snapshots') };

    await box.json(['install', '--yes']);
    const checks = await box.json(['doctor']);
    assert.equal(
      checks.filter(({ status }) => status === 'failed'),
      [],
    );
    const now = {
      tree: await box.json(['queue', '--all']),
      snapshots: await box.json(['snapshots']),
    };
    for (const [what, rows] of Object.entries(before)) {
      const released = (row, at) =>
        Object.fromEntries(Object.keys(row).map((key) => [key, now[what][at][key]]));
      assert.equal(rows.map(released), rows, what);
    }

    await box.json(['merge', '--undo', '--from', parent.id]);
    assert.is(repo.read('app.js'), lines());
    await forks.open.type('/merge');
    await forks.open.shows(/Merged open/);
    assert.is(repo.read('app.js'), lines({ 9: 'open' }));
    assert.match((await parent.ask('what came?')).text, 'edit open');

    const early = await box.json([
      'that',
      'again',
      '--from',
      parent.id,
      '--at',
      'early',
      '--worktree',
    ]);
    assert.is(folderAt(early.cwd).read('draft.txt'), 'first draft');
    await parent.type('/checkout untouched');
    assert.match((await (await paneNamed(box, 'untouched')).ask('so?')).text, 'kumquat');
    const revived = await box.json(['to', archived, '--wait']);
    assert.match((await box.pane(revived.pane_id).ask('and?')).text, 'medlars');
  }),
);

test.run();
