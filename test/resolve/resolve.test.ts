import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { dataFile, hits, said } from '../search/support.ts';
import { refusalOf } from '../support/forks.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation, forkOf } from '../support/scene.ts';
import { standIn } from '../support/stand-in.ts';

const uuid = (start) => `${start}-0000-4000-8000-000000000000`;

/** Each way in which a command takes a conversation, with where its JSON names that one. */
const COMMANDS = [
  [(ref) => ['resolve', ref], (json) => json.native_session_id],
  [(ref) => ['history', ref], (json) => json.id],
  [(ref) => ['attach', ref], (json) => json.id],
  [(ref) => ['export', ref], (json) => json.id],
  [(ref) => ['index', '--keyword', '--from', ref], (json) => json.id],
  [(ref) => ['queue', '--from', ref], (json) => json.find(({ current }) => current).id],
  [(ref) => ['snapshot', '--from', ref], (json) => json.conversation],
  [(ref) => ['that', 'x', '--dry-run', '--from', ref], (json) => json.parent],
  [(ref) => ['to', ref, '--dry-run'], (json) => json.parent],
  [(ref) => ['checkout', ref], (json) => json.id],
];
const REFUSED_ONLY = [['off'], ['merge'], ['diff'], ['wait'], ['compare'], ['forget'], ['gc']];

test(
  'every command takes a name, an id, its start, a pane and a hit, and finds the same conversation',
  inSandbox(async (box) => {
    const parent = await conversation(box);
    const fork = await forkOf(box, parent, 'try-go');
    const { session: id } = await fork.ask('count the wombats');
    assert.is((await hits(box, 'wombats'))[0].id, id);
    for (const ref of ['try-go', id, id.slice(0, 6).toUpperCase(), fork.id, '1']) {
      for (const [args, idIn] of COMMANDS)
        assert.is(idIn(await box.json(args(ref))), id, args(ref).join(' '));
    }
    assert.is((await box.json(['off', '1'])).id, id);
  }),
);

test(
  'a start that two conversations share is refused everywhere, wherever each of them is',
  inSandbox(async (box) => {
    standIn(box);
    const inTree = said(box, 'one', { id: uuid('abcd1111') });
    await box.json(['that', 'a', '--from', inTree.id]);
    const other = said(box, 'two', { id: uuid('abcd2222') });
    const refusals = async () => {
      const all = [
        ...COMMANDS.map(([args]) => args('abcd')),
        ...REFUSED_ONLY.map((args) => [...args, 'abcd']),
      ];
      const codes = new Set();
      for (const args of all) codes.add(await refusalOf(box, args));
      return [...codes];
    };
    assert.equal(await refusals(), ['ambiguous_id'], 'on disk');

    await box.json(['index', '--all', '--keyword']);
    fs.rmSync(other.path);
    assert.ok(fs.existsSync(dataFile(box, 'archive', other.id)));
    assert.equal(await refusals(), ['ambiguous_id'], 'in the archive');

    await box.json(['that', 'b', '--from', 'abcd2']);
    assert.equal(await refusals(), ['ambiguous'], 'both in the tree');
  }),
);

test(
  'a name beats a hit and the start of an id',
  inSandbox(async (box) => {
    standIn(box);
    const { id } = said(box, 'coffee', { id: uuid('cafe0000') });
    await hits(box, 'coffee');
    for (const name of ['cafe', '1']) {
      const fork = await box.json(['that', name, '--from', id]);
      assert.is((await box.json(['resolve', name])).native_session_id, fork.id);
    }
  }),
);

test.run();
