import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { dataFile, said } from '../search/support.ts';
import { inSandbox } from '../support/sandbox.ts';
import { conversation } from '../support/scene.ts';

const troubles = async (box) =>
  JSON.parse((await box.run(['doctor', '--json'])).stdout).filter(({ name }) =>
    name.endsWith('.json'),
  );

test(
  'doctor has a line for each damaged file, and for no other',
  inSandbox(async (box) => {
    const { id } = said(box, 'Prune the vines');
    await box.json(['index', '--all', '--keyword']);
    assert.equal(await troubles(box), []);

    const names = [
      ...['snapshots', 'worktrees', 'merges', 'explorations', 'moves', 'notes'],
      ...[`archive/${id}/copy`, 'imported/turns'],
    ].map((name) => `${name}.json`);
    for (const name of names) box.write(dataFile(box, name), '');
    const found = await troubles(box);
    assert.equal(
      found.map(({ name }) => name),
      names,
    );
    assert.ok(found.every(({ status, cure }) => status !== 'ok' && cure));

    for (const { cure } of found.slice(0, 6))
      await box.exec('sh', ['-c', cure.split(': ')[1]], { reject: true });
    await box.json(['index', '--all', '--keyword']);
    assert.equal(
      (await troubles(box)).map(({ name }) => name),
      ['imported/turns.json'],
    );
  }),
);

test(
  'damaged snapshots are told of at the next correction, and the cure keeps the whole ones',
  inSandbox(async (box) => {
    const pane = await conversation(box);
    for (const name of ['whole', 'torn']) await box.json(['snapshot', name, '--from', pane.id]);
    const path = dataFile(box, 'snapshots.json');
    const torn = fs.readFileSync(path, 'utf8').slice(0, -40);
    box.write(path, torn);

    await pane.ask('no, that is wrong');
    await pane.shows(/forkmux saves no snapshots:[^]*snapshots\.json/);
    const [{ detail, cure }] = await troubles(box);
    assert.match(detail, /snapshots\.json:\d+:\d+ is damaged, and 1 record can/);
    assert.is(fs.readFileSync(path, 'utf8'), torn);
    await box.exec('sh', ['-c', cure.split(': ')[1]], { reject: true });
    assert.equal(
      (await box.json(['snapshots'])).map(({ name }) => name),
      ['whole'],
    );
  }),
);

test.run();
