/** How often `why` names the right conversation, and how long it takes. */
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { repositoryAt } from '../support/repository.ts';
import { cli, inSandbox, root } from '../support/sandbox.ts';
import { talk } from '../support/talk.ts';
import { corpus, corpusEnv, keptFolder, labelledLines, tenfold, transcriptsIn } from './corpus.ts';
import { median, nodeStart, paired, peakMemory, report, timed } from './measure.ts';

async function run(box) {
  const repos = join(keptFolder(box), 'repos');
  for (const repo of new Set(labelledLines().map(({ repo }) => repo))) {
    if (fs.existsSync(join(repos, repo))) continue;
    const bundle = join(corpus, 'repos', `${repo}.bundle`);
    await box.exec('git', ['clone', '-q', bundle, join(repos, repo)], { reject: true });
  }

  // With some conversations left out, some lines have no right answer.
  const fewer = join(keptFolder(box), 'fewer');
  for (const name of transcriptsIn(corpus).filter((name) => !/[012]\.jsonl$/.test(name))) {
    fs.mkdirSync(dirname(join(fewer, name)), { recursive: true });
    if (!fs.existsSync(join(fewer, name))) fs.symlinkSync(join(corpus, name), join(fewer, name));
  }
  const env = { ...corpusEnv(fewer, join(box.base, 'state')), FORKMUX_ARCHIVE_ENABLED: 'false' };
  await box.json(['index', '--all', '--keyword'], { env });
  const script = fileURLToPath(new URL('authors.ts', import.meta.url));
  await box.exec(process.execPath, ['--import', 'tsx', script, repos], {
    cwd: root,
    env: { ...env, FORKMUX_CORPUS: corpus },
    stdio: ['ignore', 'inherit', 'inherit'],
    reject: true,
  });

  const large = await tenfold(box);
  const asked = labelledLines().filter((_, at) => at % 14 === 0);
  const call = (round) => {
    const { repo, commit, file, line } = asked[round % asked.length];
    return {
      ours: [cli, 'why', `${file}:${line}`, '--rev', commit],
      blame: ['blame', `-L${line},${line}`, commit, '--', file],
      options: { cwd: join(repos, repo), env: large.env, reject: true },
    };
  };
  const blames = [];
  const times = await paired({
    ours: (round) => box.exec(process.execPath, call(round).ours, call(round).options),
    baseline: nodeStart(box),
    after: async (round) =>
      blames.push(await timed(() => box.exec('git', call(round).blame, call(round).options))),
  });
  const megabytes = await peakMemory(box, call(0).ours, call(0).options);
  const blame = median(blames);
  report('one line, tenfold', {
    ...{ ms: times.ms, baselineMs: times.baselineMs + blame },
    ...{ baseline: 'node -e 0 and git blame', target: 4, megabytes },
  });
  report('the same, less git blame', { ...times, ms: times.ms - blame, target: 4 });
}

/** The corpus has no checkpoints, so this makes a project with many, and asks for its oldest line. */
async function withCheckpoints(box) {
  const [conversations, turns, files] = [25, 20, 10];
  const repo = repositoryAt(box.project, { 'src/0.js': '' });
  const add = (file, name) =>
    fs.appendFileSync(repo.path(`src/${file}.js`), `export const ${name} = ${Date.now()};\n`);
  const first = talk(box);
  await first.turn('generate', () => first.run('make', () => add(0, 'generated')));
  for (let count = 0; count < conversations; count++) {
    const other = talk(box);
    for (let turn = 0; turn < turns; turn++)
      await other.turn('go on', () => add(turn % files, `value${count}_${turn}`));
  }
  const [{ evidence }] = await box.json(['why', 'src/0.js:1']);
  const blames = [];
  const times = await paired({
    ours: () => box.run(['why', 'src/0.js:1'], { reject: true }),
    baseline: nodeStart(box),
    after: async () =>
      blames.push(await timed(() => box.exec('git', ['blame', '-L1,1', 'src/0.js']))),
  });
  report(`one line by ${evidence}, among ${conversations * turns} turns`, {
    ...{ ms: times.ms, baselineMs: times.baselineMs + median(blames) },
    ...{ baseline: 'node -e 0 and git blame', target: 4 },
  });
}

await inSandbox(withCheckpoints)();
if (corpus) await inSandbox(run)();
else console.log('Left out: set FORKMUX_CORPUS to the unpacked corpus.');
