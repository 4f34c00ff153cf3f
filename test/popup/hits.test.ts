import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { dataFile, filesUnder, logIn } from '../search/support.ts';
import { popupIn } from '../support/popup.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

test(
  "a hit's preview opens at its passage, however long the turn, and ^R attaches that",
  inSandbox(async (box) => {
    const fork = await box.json(['that', 'a', '--from', standIn(box)]);
    const log = logIn(box);
    log.user('Look at the proxy');
    log.reply(
      `${'The proxy is fine. '.repeat(2000)}The proxy drops idle sockets HERE. ${'So on.\n'.repeat(99)}`,
    );
    log.call('a', { command: 'deploy' });
    log.result('a', 'Error: EGOOSEBERRY THERE');
    for (const prompt of ['second', 'third']) log.turn(prompt);
    log.save();

    const popup = await popupIn(box, { args: ['--from', fork.pane_id], size: [120, 24] });
    await popup.search('EGOOSEBERRY', /┃.*EGOOSEBERRY THERE/);
    await popup.search('proxy idle sockets', /┃.*HERE\./);
    await popup.press('C-r', /Attached 4 messages of \S+ turns 1-2/);
    const letter = filesUnder(dataFile(box, 'inbox', fork.id))
      .sort()
      .at(-1);
    assert.match(fs.readFileSync(letter, 'utf8'), 'drops idle sockets HERE');
  }),
);

test.run();
