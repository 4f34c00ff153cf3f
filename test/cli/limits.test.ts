import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { treeFile } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

// The cap also counts the larger range that Node 24 reserves for code, and leaves unused.
const KILOBYTES = parseInt(process.versions.node) < 24 ? 400_000 : 800_000;

/** Past 400 MB of memory or 10 seconds of processor time the system ends the program. */
async function capped(box, line, options) {
  const script = `ulimit -d ${KILOBYTES}; ulimit -t 10; ${line}`;
  const { stdout, stderr, signal } = await box.exec('sh', ['-c', script], options);
  assert.ok(stdout, `${line}: ${signal} ${stderr.slice(0, 300)}`);
  return JSON.parse(stdout);
}

test(
  'a prompt of 120,000 bytes arrives whole, and one byte more or an endless one is refused',
  inSandbox(async (box) => {
    const id = standIn(
      box,
      'for last; do :; done; printf %s "$last" >"$HOME/part"; mv "$HOME/part" "$HOME/got"',
    );
    const fork = `forkmux that a --from ${id} --prompt - --json`;
    const most = "é'".repeat(40_000);
    assert.is((await capped(box, fork, { input: `${most}x` })).error.code, 'too_large');
    assert.is((await capped(box, `yes | ${fork}`)).error.code, 'too_large');
    assert.is((await capped(box, `yes '\r' | ${fork}`)).error?.code, 'too_large');
    assert.not(fs.existsSync(treeFile(box)));

    await capped(box, fork, { input: most });
    await until(() => fs.existsSync(join(box.home, 'got')));
    assert.ok(fs.readFileSync(join(box.home, 'got'), 'utf8') === most);
  }),
);

test(
  'a slash command with megabytes pasted after it is refused',
  inSandbox(async (box) => {
    const session_id = standIn(box);
    for (const text of [
      'a '.repeat(5e6),
      'x'.repeat(2e7),
      '“a '.repeat(3e5),
      '“a '.repeat(39_000),
    ]) {
      const prompt = `/forkmux:fork-that name ${text}`;
      const event = { hook_event_name: 'UserPromptSubmit', session_id, cwd: box.project, prompt };
      const input = JSON.stringify(event);
      const { reason } = await capped(box, `node ${root}dist/hook.cjs claude`, { input });
      assert.match(reason, /is over 1[23]0000 /);
    }
  }),
);

test(
  'a tree grows to a depth of 200 and no further',
  inSandbox(async (box) => {
    standIn(box);
    const chain = Array.from({ length: 199 }, (_, at) => [
      `id-${at}`,
      { name: `n${at}`, parent: at ? `id-${at - 1}` : null, cwd: box.project },
    ]);
    box.write(treeFile(box), { sessions: Object.fromEntries(chain) });
    assert.is((await capped(box, 'forkmux that last --from n198 --json')).name, 'last');
    assert.is((await capped(box, 'forkmux that more --from last --json')).error.code, 'too_deep');
    assert.is((await capped(box, 'forkmux queue --json')).length, 200);
    assert.is((await capped(box, 'forkmux off n1 --force --json')).closed_ids.length, 199);
  }),
);

test(
  'a line larger than the memory allowed is passed over',
  inSandbox(async (box) => {
    const id = standIn(box);
    fs.truncateSync(box.transcript(id), 500_000_000);
    assert.is((await capped(box, `forkmux resolve ${id} --json`)).boundary.turn, 1);
    assert.is((await capped(box, `forkmux that a --from ${id} --dry-run --json`)).parent, id);
  }),
);

test.run();
