/** Each documented way of installing, with its commands taken from the docs. */
import fs from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { until } from '../support/poll.ts';
import { root } from '../support/sandbox.ts';
import { pastConversation } from '../support/stand-in.ts';

const PROGRAM = '.local/share/forkmux/program';

/** The line of a shell block in that page that matches, with the user's values in it. */
function documented(page, pattern, values = {}) {
  const text = fs.readFileSync(join(root, page), 'utf8');
  const line = [...text.matchAll(/^```sh\n([^]*?)^```/gm)]
    .flatMap(([, block]) => block.split('\n'))
    .map((line) => line.replace(/ +#.*/, ''))
    .find((line) => pattern.test(line));
  assert.ok(line, `${page} has no ${pattern}`);
  return Object.entries(values).reduce((line, pair) => line.replaceAll(...pair), line);
}

const inGuide = (pattern, values) => documented('docs/install.md', pattern, values);

export const WAYS = {
  async start(box, { clone }) {
    const pane = await terminal(box, documented('README.md', /^npm start$/), await clone());
    await pane.comesTo(/Where should a fork open/);
    await pane.keys('Enter');
    await pane.shows(/Add keys/);
    await pane.keys('Enter');
    await mainJob(box, await pane.ready());
    await isWhole(box);
  },

  async demo(box, { clone }) {
    const pane = await terminal(box, inGuide(/--demo/), await clone());
    await pane.comesTo(/The model here is scripted/);
    await pane.type('/fork-that try-go');
    await pane.shows(/Forked try-go/);
    await pane.keys('C-b', 'd');
    await pane.shows(/The demo is over[^]*ended 0/);
    assert.not(fs.existsSync(join(box.home, PROGRAM)));
  },

  async test(_box, { clone, sh }) {
    const output = await sh(documented('README.md', /^npm test/), { cwd: await clone() });
    assert.match(output, /\d+ passed, 0 failed/);
  },

  async 'clone-and-plugin'(box, { clone, sh, headers }) {
    const cwd = await clone();
    await sh(inGuide(/^npm install$/), { cwd, env: headers });
    const path = { '/path/to/forkmux': cwd };
    const [, ...args] = inGuide(/--plugin-dir/, path).split(' ');
    await forks(await box.claude({ args }), 'by-option');
    await sh(inGuide(/plugin marketplace/, path));
    await forks(await box.claude(), 'by-marketplace');

    await sh(`${inGuide(/^npx tsx install/)} --yes`, { cwd });
    await isWhole(box);
  },

  async tarball(box, { clone, sh, prefix, headers }) {
    const cwd = await clone();
    await sh(inGuide(/^npm pack$/), { cwd });
    await sh(`${inGuide(/-g .*tgz/)} --yes`, { cwd, env: headers });
    await packageWorks(box, sh, prefix);
    await outlives(box, [cwd, prefix]);
  },

  async 'git-exec'(box, { sh, url, headers }) {
    await sh(`${inGuide(/^npm exec/, { 'git+URL': url })} --yes`, { env: headers });
    await outlives(box, [join(box.env.npm_config_cache, '_npx')]);
  },

  async 'git-global'(box, { sh, url, prefix, headers }) {
    await sh(inGuide(/^npm pack .*git/, { 'git+URL': url }));
    await sh(`${inGuide(/-g .*tgz/)} --yes`, { env: headers });
    await packageWorks(box, sh, prefix);
    await outlives(box, [prefix]);
  },

  async library(box, { clone, sh, url }) {
    const cwd = await clone();
    await sh('npm pack', { cwd });
    for (const [name, pattern] of Object.entries({ packed: /tgz/, cloned: /git\+URL/ })) {
      const project = join(box.write(`${name}/package.json`, {}), '..');
      const values = { '/path/to/forkmux/': `${cwd}/`, 'git+URL': url };
      await sh(documented('docs/scripting.md', pattern, values), { cwd: project });
      await libraryWorks(box, sh, project);
    }
  },

  /** hnswlib-node is left uncompiled, and doctor's cure is run as it is printed. */
  async 'compile-later'(box, { clone, sh }) {
    const cwd = await clone();
    await sh('npm pack && npm install -g --ignore-scripts ./*.tgz && forkmux install --yes', {
      cwd,
    });
    const { status, cure } = await finding(box, 'hnswlib-node');
    assert.is(status, 'warning');
    await sh(cure.replace(/.*run: /, ''));
    await isWhole(box);
    assert.match(await sh('forkmux doctor'), /✓ hnswlib-node/);
  },
};

/** A terminal that runs a line. `comesTo` waits for as long as npm may take. */
async function terminal(box, line, cwd) {
  const pane = await box.open(['sh', '-c', `${line}; echo "ended $?"; exec cat`], { cwd });
  async function comesTo(pattern) {
    const isThere = async () =>
      new RegExp(`${pattern.source}|^ended`, 'm').test(await pane.screen());
    await until(isThere, pane.screen, { seconds: 900, every: 500 });
    assert.match(await pane.screen(), pattern, await pane.screen());
    assert.not.match(await pane.screen(), 'EBADENGINE');
  }
  return Object.assign(pane, { comesTo });
}

async function installed(box, ...words) {
  const { stdout } = await box.exec(join(box.home, PROGRAM, 'bin/forkmux'), [...words, '--json']);
  return JSON.parse(stdout);
}

const finding = async (box, name) =>
  (await installed(box, 'doctor')).find((each) => each.name === name);

async function isWhole(box) {
  for (const name of ['node', 'hooks', 'commands', 'hnswlib-node'])
    assert.is((await finding(box, name)).status, 'ok', name);
  for (const file of ['LICENSE', 'dist/THIRD-PARTY-LICENSES.txt'])
    assert.ok(fs.existsSync(join(box.home, PROGRAM, file)), file);
}

/** The installed copy works once the folders that it came from have gone. */
async function outlives(box, folders) {
  for (const folder of folders) fs.rmSync(folder, { recursive: true });
  await mainJob(box, await box.claude());
  await isWhole(box);
}

async function forks(parent, name) {
  await parent.ask('the word is walrus');
  await parent.type(`/fork-that ${name}`);
  await parent.shows(new RegExp(`Forked ${name}`));
}

async function mainJob(box, parent) {
  await forks(parent, 'try-go');
  const fork = await box.pane((await installed(box, 'queue', '--all'))[1].pane_id).ready();
  assert.is(box.model.requests.length, 1);
  assert.match((await fork.ask('which word?')).text, 'the word is walrus');
  await fork.type('/fork-off');
  await parent.until(async () => !(await fork.exists()));
  assert.match((await installed(box, 'detect', 'walrus'))[0].snippet, 'walrus');
}

async function packageWorks(box, sh, prefix) {
  const has = (path) => fs.existsSync(join(prefix, 'lib/node_modules/forkmux', path));
  const shipped = ['LICENSE', 'dist/THIRD-PARTY-LICENSES.txt'];
  assert.equal([...shipped, 'test', 'scripts'].filter(has), shipped);
  await libraryWorks(box, sh, join(prefix, 'lib'));
}

/** A program in that folder compiles against the types, with none of our tools at hand, and runs. */
async function libraryWorks(box, sh, cwd) {
  box.write(
    join(cwd, 'program.mts'),
    `import { detect, queue, that } from 'forkmux';
     export const pane: string | null = (await that({ name: 'a', mode: 'pane' })).pane_id;
     export const current: boolean = (await queue())[0]!.current;
     export const score: number = (await detect({ query: 'a' }))[0]!.score;
     // @ts-expect-error
     await that({ name: 'a', mode: 'tab' });`,
  );
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const env = { TSC: tsc };
  await sh('node "$TSC" --strict --noEmit --module nodenext program.mts', { cwd, env });

  const id = pastConversation(box, { text: 'a narwhal' });
  const print = "detect({ query: 'narwhal' }).then((hits) => console.log(JSON.stringify(hits)))";
  assert.match(await sh(`node -e "require('forkmux').${print}"`, { cwd }), id);
  const asModule = `node --input-type=module -e "import { detect } from 'forkmux'; ${print}"`;
  assert.match(await sh(asModule, { cwd }), id);
}
