import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as v from 'valibot';
import { salvage } from '../../scripts/lib/system/salvage.ts';
import { Store } from '../../scripts/lib/system/store.ts';

const path = join(homedir(), 'pets.json');
const stored = () => JSON.parse(fs.readFileSync(path, 'utf8'));
const codeOfRead = (store) =>
  Promise.resolve()
    .then(() => store.read())
    .then(assert.unreachable, ({ code }) => code);

/** Version 1 had `names`, 2 made each a record, and 3 gave each its legs. */
const pets = new Store(path, {
  migrations: [
    ({ names, ...rest }) => ({ ...rest, pets: names.map((name) => ({ name })) }),
    (old) => ({ ...old, pets: old.pets.map((pet) => ({ ...pet, legs: 4 })) }),
  ],
  schema: v.object({
    pets: v.array(v.object({ name: v.string(), legs: v.number(), toy: v.optional(v.string()) })),
  }),
  empty: () => ({ pets: [] }),
  damaged: 'damaged_records',
});

test('each earlier version opens, and is saved as the latest with the keys that we do not know', async () => {
  for (const old of [
    { version: 1, names: ['rex'] },
    { version: 2, pets: [{ name: 'rex' }] },
  ]) {
    const text = JSON.stringify({ ...old, mine: true });
    fs.writeFileSync(path, text);
    assert.equal(pets.read().pets, [{ name: 'rex', legs: 4 }]);
    assert.is(fs.readFileSync(path, 'utf8'), text);
    await pets.update(({ pets }) => pets.push({ name: 'polly', legs: 2 }));
    assert.equal(stored(), {
      version: 3,
      mine: true,
      pets: [
        { name: 'rex', legs: 4 },
        { name: 'polly', legs: 2 },
      ],
    });
  }
});

test('a newer or damaged file is refused and left as it is', async () => {
  for (const [text, code] of [
    ['{"version": 4, "pets": []}', 'newer_format'],
    ['{"version": 1, "names": 5}', 'damaged_records'],
    ['{"version": 3, "pets": [{"name": "rex"}]}', 'damaged_records'],
    ['[]', 'damaged_records'],
    ['', 'damaged_records'],
  ]) {
    fs.writeFileSync(path, text);
    assert.is(await codeOfRead(pets), code, text);
    assert.is(await pets.update(assert.unreachable).catch((error) => error.code), code);
    assert.is(fs.readFileSync(path, 'utf8'), text);
  }
});

test('a wrong value costs itself, or its record if that needs it', () => {
  const damaged = [{ name: 'a', legs: 'x' }, null, { name: 'b', legs: 4, toy: 1 }, { legs: 2 }];
  fs.writeFileSync(path, JSON.stringify({ version: 3, pets: damaged }));
  assert.equal(salvage(pets).content.pets, [{ name: 'b', legs: 4 }]);
});

test('a file cut at any byte keeps exactly its whole records', () => {
  const all = ['a', 'b', 'c'].map((name) => ({ name, legs: 44, toy: 'ball' }));
  pets.save({ pets: all });
  const text = fs.readFileSync(path, 'utf8');
  for (let length = 0; length < text.length; length++) {
    const cut = text.slice(0, length);
    fs.writeFileSync(path, cut);
    assert.equal(salvage(pets).content.pets, all.slice(0, cut.split('\n    }').length - 1), cut);
  }
});

test.run();
