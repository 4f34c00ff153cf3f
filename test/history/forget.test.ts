import fs from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { dataFile, filesUnder, said } from '../search/support.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

test(
  'after forget, each file of ours that still has the text is named with its reason',
  inSandbox(async (box) => {
    const reader = standIn(box);
    const { id } = said(
      box,
      Array.from({ length: 30 }, (_, at) => `wombat ${at} ${'long '.repeat(200)}`),
    );
    await box.json(['index', '--all', '--keyword']);
    assert.ok((await box.json(['attach', id, '--from', reader])).file);
    const fork = await box.json(['that', 'untouched', '--from', id]);
    const snapshot = await box.json(['snapshot', 'kept', '--from', id]);
    const holding = () =>
      [dataFile(box), join(box.home, '.cache')]
        .flatMap(filesUnder)
        .filter((path) => fs.readFileSync(path).includes('wombat'));

    const { stderr } = await box.run(['forget', id], { reject: true });
    // The list of snapshots has the start of each one's last prompt.
    const copies = holding().filter((path) => !path.endsWith('snapshots.json'));
    assert.is(copies.length, 2);
    for (const path of copies) assert.match(stderr, relative(box.home, path));
    assert.match(stderr, `"untouched" has no other history. forkmux forget ${fork.id}`);
    assert.match(stderr, `forkmux snapshots --delete ${snapshot.id}`);

    await box.json(['forget', fork.id]);
    await box.json(['snapshots', '--delete', snapshot.id]);
    assert.equal(holding(), []);
  }),
);

test.run();
