import fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { onWarning } from '../../scripts/lib/system/output.ts';
import { changeTree, readTree, treePath } from '../../scripts/lib/tree/file.ts';
import { roots, subtree } from '../../scripts/lib/tree/tree.ts';

const fixture = (name) =>
  fs.readFileSync(new URL(`../fixtures/formats/forks-${name}.json`, import.meta.url), 'utf8');
const OURS = fixture('v1');
const folder = dirname(treePath());
const stored = () => JSON.parse(fs.readFileSync(treePath(), 'utf8'));
const holds = (property) => fc.assert(property, { seed: 1, numRuns: 100 });
let warnings;
onWarning((text) => warnings.push(text));

function place(content) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
  fs.writeFileSync(treePath(), content);
  warnings = [];
}

/** Gives the tree's names after a change to a corrupt file, which must have been set aside whole. */
async function repaired(content) {
  place(content);
  const names = await changeTree((tree) => [...tree.values()].map(({ name }) => name));
  const aside = fs.readdirSync(folder).find((name) => name.includes('corrupt'));
  assert.equal(fs.readFileSync(join(folder, aside)), Buffer.from(content));
  assert.match(warnings[0], aside);
  assert.not(readTree().corrupt);
  return names;
}

test('format 1 opens, and is saved again with nothing lost', async () => {
  place(OURS);
  await changeTree(() => {});
  assert.equal([stored(), warnings], [JSON.parse(OURS), []]);
});

test("get-forked's file opens, and keeps every key that get-forked reads", async () => {
  place(fixture('get-forked'));
  await changeTree(() => {});
  for (const [id, theirs] of Object.entries(JSON.parse(fixture('get-forked')).sessions)) {
    assert.equal(stored().sessions[id], { mode: 'session', provider: 'claude', ...theirs });
  }
});

test('a newer format is refused untouched, even when torn', async () => {
  const newer = OURS.replace('"version": 1', '"version": 2');
  for (const content of [newer, newer.slice(0, 500)]) {
    place(content);
    assert.is((await changeTree(assert.unreachable).catch((error) => error)).code, 'newer_format');
    assert.equal(fs.readdirSync(folder), ['forks.json']);
    assert.is(fs.readFileSync(treePath(), 'utf8'), content);
  }
});

test("a byte-order mark, CRLF, loose accents and a mode's letter case make no difference", async () => {
  place(`\ufeff${OURS.replaceAll('\n', '\r\n').replace('"window"', '" Window"').normalize('NFD')}`);
  await changeTree(() => {});
  assert.equal([stored(), warnings], [JSON.parse(OURS), []]);
});

test('a comment or a trailing comma is named by its line, and costs no node', async () => {
  for (const edit of [' // mine', ',']) {
    await repaired(OURS.replace('"ended": true', `"ended": true${edit}`));
    assert.equal(stored(), JSON.parse(OURS));
    assert.match(warnings[0], /forks\.json:1[45]:\d+ was corrupt/);
  }
});

test('a file cut at any byte keeps its whole nodes', () =>
  holds(
    fc.asyncProperty(fc.noBias(fc.nat(OURS.length - 2)), async (length) => {
      const cut = OURS.slice(0, length);
      const whole = ['main', 'try-go', 'révision'].slice(0, cut.split('\n    }').length - 1);
      assert.equal((await repaired(cut)).slice(0, whole.length), whole);
    }),
  ));

test('garbage is set aside', async () => {
  const known = [
    '',
    'null',
    '[]',
    '{"sessions": []}',
    '{"sessions": {"a": 1, "b"}}',
    '['.repeat(1e5),
  ];
  await holds(
    fc.asyncProperty(fc.oneof(fc.constantFrom(...known), fc.uint8Array()), async (content) => {
      assert.equal(await repaired(content), []);
    }),
  );
});

test('a value of the wrong kind costs only itself', async () => {
  const content = JSON.parse(OURS);
  const [id, node] = Object.entries(content.sessions)[1];
  const { cwd, launch, ...others } = node;
  content.sessions[id] = { ...node, cwd: [cwd], launch: { ...launch, options: '--verbose' } };
  await repaired(JSON.stringify(content));
  assert.equal(stored().sessions[id], { ...others, cwd: '' });
});

test('whatever the parents say, cycles too, each node is in exactly one tree', () =>
  holds(
    fc.property(fc.array(fc.nat(8), { maxLength: 8 }), (parents) => {
      const nodes = parents.map((parent, at) => [
        `n${at}`,
        { parent: `n${parent}`, children: ['n0'] },
      ]);
      place(JSON.stringify({ sessions: Object.fromEntries(nodes) }));
      const { tree } = readTree();
      const reached = roots(tree).flatMap((root) => subtree(tree, root).map(({ id }) => id));
      assert.equal(
        reached.sort(),
        nodes.map(([id]) => id),
      );
    }),
  ));

test.run();
