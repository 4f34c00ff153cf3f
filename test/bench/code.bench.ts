import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { cli, inSandbox, root } from '../support/sandbox.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';
import { bytesIn, dataOf, talk } from '../support/talk.ts';
import { median, nodeStart, paired, peakMemory, report, timed } from './measure.ts';

/** The targets for checkpoints hold at each size, and the others at the first. */
const SIZES = (process.env.FORKMUX_BENCH_FILES ?? '20000,200000').split(',').map(Number);
const TURNS = Number(process.env.FORKMUX_BENCH_TURNS ?? 200);
const megabytesIn = (path) => (bytesIn(path) / 1e6).toFixed(1);
const CORRECTION = "no, that's wrong";

function sources(count, edition) {
  const file = (at) => [
    `src/m${at % 200}/file${at}.js`,
    `export const value${at} = ${edition};\n`.repeat(40),
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, at) => file(at)));
}

async function medianOf(work, after) {
  const times = [];
  for (let round = 0; round < 7; round++) {
    times.push(await timed(work));
    await after?.();
  }
  return median(times);
}

// The target is 1.5 times git's own command, plus our start-up: the same command with no git work.
async function againstGit(box, count) {
  const repo = repositoryAt(box.project, sources(count, 0));
  const from = ['--from', standIn(box)];
  const run = (...args) => box.run(args, { reject: true });
  const git = (...args) =>
    box.exec('git', ['-c', 'user.name=b', '-c', 'user.email=b@example.invalid', ...args], {
      reject: true,
    });
  const compare = (name, baseline, { ms, baselineMs }, startUp) => {
    report(`${name}, ${count} files`, { ms, baselineMs, baseline });
    report(`  less ${startUp.toFixed(0)} ms of start-up`, {
      ...{ ms: ms - startUp, baselineMs, baseline },
      target: 1.5,
    });
  };
  let edition = 0;
  const edit = () => void repo.write({ ...sources(20, ++edition), 'notes.txt': `${edition}` });

  await git('gc', '--quiet');
  await git('status');
  edit();
  const outside = { cwd: box.home };
  const plain = pastConversation(box, outside);
  const [here, elsewhere] = [talk(box), talk(box, outside)];
  report(`first checkpoint, ${count} files`, {
    ms: await timed(() => here.event('start')),
    baselineMs: await timed(() => git('stash', 'create')),
    baseline: 'git stash create',
  });
  console.log(`  it takes ${megabytesIn(dataOf(box))} MB`);
  // Files that have only just been written are looked at again, until they have been still for a while.
  await setTimeout(2500);
  await here.event('start');
  const stash = async () => {
    const ms = await timed(() => git('stash', 'create'));
    edit();
    return ms;
  };
  edit();
  compare(
    'checkpoint',
    'git stash create',
    await paired({
      rounds: 9,
      baseline: stash,
      ours: () => here.event('stop').then(() => {}),
      after: edit,
    }),
    await medianOf(() => elsewhere.event('stop')),
  );
  compare(
    'snapshot',
    'git stash create',
    await paired({ rounds: 9, baseline: stash, ours: () => run('snapshot', ...from), after: edit }),
    await medianOf(() => run('snapshot', '--from', plain)),
  );
  const megabytes = await peakMemory(box, [cli, 'snapshot', ...from]);
  console.log(`  peak memory ${megabytes.toFixed(0)} MB`);

  const before = [dataOf(box), repo.path('.git')].map(bytesIn);
  for (let at = 0; at < TURNS; at++) {
    const path = `src/m${at % 200}/file${at}.js`;
    await here.turn(`turn ${at}`, () => fs.appendFileSync(repo.path(path), `// turn ${at}\n`));
  }
  const [ours, theirs] = [dataOf(box), repo.path('.git')].map(
    (path, at) => (bytesIn(path) - before[at]) / 1e6,
  );
  console.log(
    `${TURNS} one-line turns add ${ours.toFixed(1)} MB, and ${theirs} MB to .git  target 20 MB ${ours <= 20 ? 'met' : 'MISSED'}`,
  );
  console.log(
    `  log of them takes ${(await medianOf(() => run('log', ...here.from))).toFixed(0)} ms`,
  );

  if (count !== SIZES[0]) return;

  compare(
    'that --worktree',
    'git worktree add',
    await paired({
      rounds: 3,
      warmUp: 1,
      baseline: (round) => git('worktree', 'add', '-q', '-b', `b${round}`, `../bare${round}`),
      ours: (round) => run('that', `w${round}`, '--worktree', ...from),
    }),
    await medianOf(
      () => run('that', 'plain', ...from),
      () => run('off', 'plain'),
    ),
  );

  // Each round, the parent commits, and the fork has a commit and uncommitted work of its own.
  box.write('.gitconfig', '[user]\nname = b\nemail = b@example.invalid\n');
  await git('add', '-A');
  await git('commit', '-qm', 'all');
  const job = folderAt((await box.json(['that', 'job', '--worktree', ...from])).cwd);
  await git('worktree', 'add', '-q', '-b', 'hand', '../hand');
  const hand = folderAt(join(box.home, 'hand'));
  await box.json(['that', 'plain-2', ...from]);
  await setTimeout(2500);
  const typed = (cwd, line) => box.exec('sh', ['-c', line], { cwd, reject: true });
  const some = (first) =>
    Object.fromEntries(Object.entries(sources(first + 10, ++edition)).slice(first));
  async function work(fork, first) {
    await typed(repo.write(some(100)).root, 'git commit -qam parent');
    await typed(fork.write(some(first)).root, 'git commit -qam own');
    fork.write({ ...some(first + 10), [`new-${edition}`]: 'new' });
  }
  const versus = (line, command) =>
    paired({
      rounds: 7,
      baseline: () => work(hand, 200).then(() => timed(() => typed(hand.root, line))),
      ours: () => work(job, 300).then(() => timed(() => run(command, 'job'))),
    });
  const startUp = await medianOf(() => run('sync', 'plain-2'));
  compare(
    'sync',
    'stash, rebase, pop',
    await versus('git stash -qu && git rebase -q main && git stash pop -q', 'sync'),
    startUp,
  );
  const landing = `git add -A && git commit -qm rest && git rebase -q main && git -C ${repo.root} merge -q --ff-only hand`;
  compare('land', 'add, commit, rebase, merge', await versus(landing, 'land'), startUp);
}

for (const count of SIZES) await inSandbox((box) => againstGit(box, count))();

// No prompt waits for the files to be saved.
await inSandbox(async (box) => {
  repositoryAt(box.project, sources(200, 0)).write(sources(5, 1));
  const session_id = standIn(box);
  const cases = [
    ['a plain prompt', 'Add a cache in front of the user lookup.', true],
    ['a correction', CORRECTION, true],
    ['a correction, autoSnapshot off', CORRECTION, false],
  ];
  for (const [name, prompt, autoSnapshot] of cases) {
    box.write('.config/forkmux/config.json', { autoSnapshot });
    const event = { hook_event_name: 'UserPromptSubmit', session_id, cwd: box.project, prompt };
    const hook = [join(root, 'dist/hook.cjs'), 'claude'];
    const times = await paired({
      rounds: 41,
      warmUp: 1,
      baseline: nodeStart(box),
      ours: () => box.exec(process.execPath, hook, { input: JSON.stringify(event), reject: true }),
    });
    report(`hook on ${name}`, { ...times, target: 1.3 });
  }
})();
