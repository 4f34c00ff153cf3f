import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { pathEdits } from '../../../scripts/lib/agents/claude/path-fields.ts';
import { editFields } from '../../../scripts/lib/agents/jsonl/edit-fields.ts';

const from = { id: 'old', cwd: '/home/me/app', project: '/home/me/.claude/projects/-home-me-app' };
const to = { id: 'new', cwd: '/srv/né "$&"', project: '/home/me/.claude/projects/-srv' };
const edited = (line) =>
  Buffer.from(
    editFields(Buffer.from(line).toString('latin1'), pathEdits(from, to)),
    'latin1',
  ).toString();

test('the folder, its subfolders and its container variants move, and its neighbours do not', () => {
  const moved = (cwd) => JSON.parse(edited(JSON.stringify({ cwd }))).cwd;
  for (const root of [from.cwd, '/Users/you/app', '/root/app', '/workspace', '/workspaces/app'])
    assert.equal([moved(root), moved(`${root}/src`)], [to.cwd, `${to.cwd}/src`]);
  for (const other of ['/home/me/app2', '/home/me', '/srv/home/me/app', '/workspaces/app2'])
    assert.is(moved(other), other);
});

test("a conversation's own stored results move, even after /cd, and its parent's do not", () => {
  const moved = (persistedOutputPath) =>
    JSON.parse(edited(JSON.stringify({ toolUseResult: { persistedOutputPath } }))).toolUseResult
      .persistedOutputPath;
  assert.is(
    moved('/x/projects/-before/old/tool-results/b.txt'),
    `${to.project}/new/tool-results/b.txt`,
  );
  const parents = `${from.project}/parent/tool-results/b.txt`;
  assert.is(moved(parents), parents);
});

test('spacing, escapes, numbers, line ends and a second record on the line stay as written', () => {
  const line = (cwd) =>
    `\ufeff{ "n": 1.0e30, "s": "\\u00e9\\ud83c\\\\", "cwd" : ${JSON.stringify(cwd)} }{"cwd":${JSON.stringify(cwd)}}\r\n`;
  assert.is(edited(line(from.cwd)), line(to.cwd));
});

test('whatever a record holds below its own fields is left alone', () => {
  const decoy = fc.constant({ cwd: from.cwd, sessionId: from.id });
  const anything = fc.array(
    fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), decoy, decoy.map(JSON.stringify)),
  );
  const keeps = fc.property(anything, anything, (before, after) => {
    const line = ({ id, cwd }) =>
      JSON.stringify({ before, cwd, message: { content: after }, sessionId: id });
    assert.is(edited(line(from)), line(to));
  });
  fc.assert(keeps, { seed: 5, numRuns: 300 });
});

test.run();
