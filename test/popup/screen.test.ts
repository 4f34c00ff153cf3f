import { appendFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inspector } from '../../scripts/lib/system/inspect.ts';
import { processes } from '../../scripts/lib/system/processes.ts';
import { isAlive } from '../support/pane.ts';
import { popupIn } from '../support/popup.ts';
import { inSandbox } from '../support/sandbox.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

/** Waits until the screen is `rows` lines that end in the help line, with a straight divider. */
function fits(popup, columns, rows) {
  return popup.until(async () => {
    const lines = (await popup.screen()).split('\n');
    const edges = lines.slice(1, -1).flatMap((line) => line.match(/^.*[│┬┴]/u) ?? []);
    return (
      lines.length === rows &&
      /^ enter /.test(lines.at(-1)) &&
      lines.some((line) => /^[─┴]+$/.test(line) && line.length === columns) &&
      new Set(edges.map((edge) => stringWidth(edge))).size === (columns < 64 ? 0 : 1)
    );
  }, `a frame of ${columns} by ${rows}`);
}

/** The popup's process, and the one that searches for it. */
async function processesOf(popup) {
  const shell = Number(await popup.format('#{pane_pid}'));
  const isHelper = ({ pid }) => processes.argv(pid)?.join(' ').includes('worker:searcher');
  const { pid: helper } = await popup.until(() => inspector.find('', [shell]).find(isHelper));
  return { pid: processes.info(helper).parent, helper };
}

test(
  'it fits 80 by 24, aligns CJK and emoji, and follows a resize',
  inSandbox(async (box) => {
    const root = standIn(
      box,
      'echo "数据库连接池 🎉 한국어 é, and a long line that has to wrap 🚀"; exec cat',
    );
    for (const name of ['连接池', `${'很长的名字'.repeat(8)}`, 'plain'])
      await box.json(['that', name, '--from', root]);
    pastConversation(box, { text: `${'数据库连接超时 🎉 '.repeat(12)}`, turns: 3 });
    const popup = await popupIn(box);
    await popup.press(
      'Down',
      /▌├─ . 连接池 +starting[^]*数据库连接池 🎉|数据库连接池 🎉[^]*▌├─ . 连接池/,
    );
    await popup.shows(/很长的名字.*… +starting/);
    await fits(popup, 80, 24);

    for (const [columns, rows] of [
      [140, 40],
      [50, 20],
      [8, 3],
      [70, 18],
    ]) {
      await box.tmux('resize-window', '-t', popup.id, '-x', String(columns), '-y', String(rows));
      if (rows > 3) await fits(popup, columns, rows);
      else await popup.shows(/^ enter/m);
    }
    await popup.search('连接超时', /turn 1 of 3/);
    await fits(popup, 70, 18);
  }),
);

test(
  'escape codes in a transcript, a screen or a paste are not obeyed',
  inSandbox(async (box) => {
    const codes =
      '\x1b]2;stolen\x07\x1b]52;c;c3RvbGVu\x07\x1b[2J\x1b[?1049l\x1b[41m\x9b2J\r\b\u202e';
    const id = standIn(box, String.raw`printf '\033[31mred\033[0m\033[5;5Hmoved\n'; exec cat`);
    await box.json(['that', 'child', '--from', id]);
    pastConversation(box, { text: `kumquat ${codes}marmalade\tjam` });
    const popup = await popupIn(box);
    await box.tmux('set-option', '-s', 'set-clipboard', 'on');
    await popup.press('Down', /│ +moved/);
    assert.match(await popup.screen('-e'), /\x1b\[31mred/);

    await box.tmux('set-buffer', 'kumquat\x1b]2;stolen\x07\nmarmalade');
    await box.tmux('paste-buffer', '-p', '-d', '-t', popup.id);
    await popup.shows(
      /^ ❯ kumquat marmalade[^]*┃ ❯ kumquat 2Jmarmalade|┃ ❯ kumquat 2Jmarmalade {2}jam/,
    );
    await fits(popup, 80, 24);
    assert.not.match(await popup.screen('-e'), /\x1b\[41m|stolen/);
    assert.is(await popup.format('#{alternate_on} #{m:*stolen*,#{pane_title}}'), '1 0');
    assert.is(await box.tmux('list-buffers'), '');
  }),
);

test(
  'typing searches, with highlights and the matching turn in the preview',
  inSandbox(async (box) => {
    const id = pastConversation(box, { text: 'the websocket test is flaky', turns: 30 });
    pastConversation(box, { text: 'a web of lies' });
    appendFileSync(box.transcript(id), '{"torn');
    const popup = await popupIn(box);
    await popup.shows(/No conversation is open/);

    await popup.search('web', /a web of lies/);
    await popup.press('sock', /▌. the websocket test/);
    await popup.hides(/web of lies/);
    assert.match(await popup.screen('-e'), /\x1b\[33m(\x1b\[\d+m)*websocket/);

    await popup.search('answer 17', /turn 17 of 30[^]*┃ answer 17/);
    await popup.press('Left', /turn 16 of 30[^]*┃ answer 16/);
    await popup.press(['Right', 'Right'], /turn 18 of 30/);
    await popup.press('PPage', /answer 15/);
    await popup.press(['NPage', 'NPage'], /answer 24/);

    await popup.search('"zzyzx* OR -', /No conversation matches/);
    await popup.press(['Enter', 'C-x', 'Escape'], /Type to search/);
    await popup.press('?', /fork at the previewed turn/);
    await popup.press('Escape', /No conversation is open/);
    await popup.press('Escape', /^before\nended 0\n/);
  }),
);

test(
  'a long tree scrolls, the mouse selects, and a name finds its fork',
  inSandbox(async (box) => {
    const root = standIn(box);
    for (let count = 0; count < 6; count++)
      await box.json(['that', `job-${count}`, '--from', root]);
    const popup = await popupIn(box, { args: ['--from', 'job-5'], size: [80, 8] });
    await popup.shows(/▌└─ . job-5/);
    await popup.hides(/job-1/);
    await popup.press(['Up', 'C-p', 'Up', 'Up'], /▌├─ . job-1/);
    await popup.press(['-l', '\x1b[<0;9;5M\x1b[<0;9;5m'], /▌├─ . job-3/);
    await popup.press(['-l', '\x1b[<65;9;5M'], /▌├─ . job-4/);
    await popup.search('JOB-2', /▌. job-2/);
    await popup.press(['-l', '\x1b[<0;9;3M\x1b[<0;9;3m'.repeat(2)], /^before\n[^]*ended 0/);
  }),
);

test(
  'the text is edited as in a shell, and the cursor stays in view',
  inSandbox(async (box) => {
    const popup = await popupIn(box);
    const cursor = () => popup.format('#{cursor_flag} #{cursor_x} #{cursor_y}');
    await popup.search('one 数据 three', /^ ❯ one 数据 three\n/);
    await popup.press(['C-w', 'BSpace', 'BSpace'], /^ ❯ one 数\n/);
    assert.is(await cursor(), '1 9 0');
    await popup.press(['Home', 'DC', 'T', 'C-z', 'C-l', 'F5', 'End', '!'], /^ ❯ Tne 数!\n/);
    await popup.press(['M-b', 'C-k'], /^ ❯ Tne\n/);
    await popup.search(`start ${'x'.repeat(100)} end`, /^ ❯ x+ end\n/);
    await popup.press('Home', /^ ❯ start x+\n/);
    assert.is(await cursor(), '1 3 0');
    await popup.press(['Escape', 'Escape'], /^before\nended 0\n/);
  }),
);

test(
  'NO_COLOR is honoured, and a signal gives the terminal back and ends the helper',
  inSandbox(async (box) => {
    pastConversation(box, { text: 'kumquat jam' });
    const popup = await popupIn(box, { env: { NO_COLOR: '1' } });
    await popup.search('kumquat', /\[turns\][^]*«kumquat»/);
    await popup.shows(/┃ answer 1/);
    assert.not.match(await popup.screen('-e'), /\x1b\[(\d+;)*[34][0-8]/);

    const { pid, helper } = await processesOf(popup);
    process.kill(pid, 'SIGTERM');
    await popup.shows(/^before\nended 0\n/);
    assert.is(
      await popup.format('#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{wrap_flag}'),
      '0101',
    );
    await popup.until(() => !isAlive(helper));
  }),
);

test(
  'leaving does not wait for a helper that misses its signal',
  inSandbox(async (box) => {
    const popup = await popupIn(box);
    const { helper } = await processesOf(popup);
    process.kill(helper, 'SIGSTOP');
    await popup.press('Escape', /ended 0/).finally(() => process.kill(helper, 'SIGCONT'));
    await popup.until(() => !isAlive(helper));
  }),
);

test(
  'a bad config is named and the tree still shows; without a terminal it is refused',
  inSandbox(async (box) => {
    await box.json(['that', 'child', '--from', standIn(box)]);
    const { exitCode, stderr } = await box.run(['ui']);
    assert.is(exitCode, 2);
    assert.match(stderr, /needs a terminal/);

    box.write('.config/forkmux/config.json', '{"mode": ');
    const popup = await popupIn(box);
    await popup.shows(/└─ . child/);
    await popup.search('question', /config\.json/);
    await popup.press('C-c', /ended 130/);
  }),
);

test.run();
