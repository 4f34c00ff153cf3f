/** `npm run picture`: the demo, where three forks have raced and are compared, as docs/forkmux.svg. */
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { SANDBOX } from '../demo/setup.ts';
import { inDemo } from '../demo/walk.ts';
import { root, sandbox } from '../support/sandbox.ts';
import { svgOf } from './svg.ts';

const SIZE = [92, 31];
const DESCRIPTION =
  'Claude Code in tmux: /fork-explore has raced three forks at one task, and /fork-compare shows that one failed the test and two passed.';

const box = await sandbox(SANDBOX);
try {
  await inDemo(box, SIZE, async ({ terminal, guideLine, follow }) => {
    while (!(await guideLine()).includes('/fork-pick')) await follow();
    const isClear = async () => !/forkmux(-mod|:)/.test(await terminal.styled());
    await terminal.until(isClear, 'the notices to go');

    const capture = await box.tmux('capture-pane', '-p', '-e', '-N', '-t', terminal.id);
    const leaked = [basename(box.base), root, hostname()].find((text) => capture.includes(text));
    if (leaked) throw new Error(`The screen shows ${leaked}:\n${capture}`);
    writeFileSync(join(root, 'docs/forkmux.svg'), svgOf(capture, SIZE, DESCRIPTION));
  });
  console.log('Wrote docs/forkmux.svg');
} finally {
  await box.stop();
}
