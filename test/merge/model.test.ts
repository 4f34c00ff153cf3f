import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';
import { talk } from '../support/talk.ts';

const seed = Number(process.env.FORKMUX_TEST_SEED ?? 1);
const numRuns = Number(process.env.FORKMUX_TEST_RUNS ?? 2);

/**
 * The model of a folder has each file by a key that outlives its renames. A file has a name, a mode
 * and three slots, which lie far enough apart to merge. A link has only its first slot.
 */
const fileOf = (name, mode = 0o644) => ({ name, mode, 0: 'a', 1: 'b', 2: 'c' });
const START = {
  plain: fileOf('src/plain'),
  book: fileOf('book.nb'),
  windows: fileOf('src/windows.crlf'),
  private: fileOf('keys/private', 0o600),
  link: { name: 'link', 0: 'a' },
  ignore: { name: '.gitignore', mode: 0o644, 0: '.env' },
};
const FIXED = { '.gitattributes': '*.nb filter=strip\n' };

function textOf(key, file) {
  if (!file[1]) return file[0];
  const slot = (at) => [
    `output ${file[at]}`,
    ...[1, 2, 3, 4].map((row) => `${key} ${at} ${row} `.repeat(5)),
  ];
  return [0, 1, 2]
    .flatMap(slot)
    .map((line) => line + (key === 'windows' ? '\r\n' : '\n'))
    .join('');
}

const bytesOf = (model) =>
  Object.fromEntries([
    ...Object.entries(FIXED).map(([name, text]) => [name, `644 ${text}`]),
    ...Object.entries(model).map(([key, file]) => [
      file.name,
      `${file.mode?.toString(8) ?? '->'} ${textOf(key, file)}`,
    ]),
  ]);

function put(folder, key, old, file) {
  if (old) fs.rmSync(folder.path(old.name));
  if (!file?.mode) return file && fs.symlinkSync(file[0], folder.path(file.name));
  fs.chmodSync(folder.write({ [file.name]: textOf(key, file) }).path(file.name), file.mode);
}

/** Undefined for a conflict. */
function merged(base, ours, theirs) {
  const result = {};
  const inGit = (file) => JSON.stringify(file && { ...file, mode: file.mode & 0o100 });
  for (const key of new Set([base, ours, theirs].flatMap(Object.keys))) {
    const [old, own, other] = [base[key], ours[key], theirs[key]];
    if (!own || !other) {
      if (old && (own ?? other) && inGit(own ?? other) !== inGit(old)) return undefined;
      if (!old) result[key] = own ?? other;
      continue;
    }
    result[key] = { ...own };
    for (const part of Object.keys(own).filter((part) => other[part] !== old?.[part])) {
      if (own[part] !== old?.[part] && own[part] !== other[part]) return undefined;
      result[key][part] = other[part];
    }
  }
  return result;
}

/** A parent and its fork, on disk and in the model. */
async function userIn(box) {
  const repo = repositoryAt(box.project).write(FIXED);
  repo.git('config', 'filter.strip.clean', 'sed "s/^output/stripped/"');
  repo.git('config', 'core.autocrlf', 'input');
  for (const [key, file] of Object.entries(START)) put(repo, key, undefined, file);
  repo.commit().write({ '.env': 'never touched' });
  box.write('.gitconfig', '[user]\nname = Sam\nemail = sam@example.invalid\n');
  standIn(box);
  const { turn, from } = talk(box);
  await turn('hello');
  const job = folderAt((await box.json(['that', 'job', '--worktree', ...from])).cwd);
  const [parent, fork] = [repo, job].map((folder) => ({ folder, model: START }));
  const log = [];
  let base = START;
  let turns = 1;
  /** The turns that the parent can go back to. */
  let points = [];

  async function run(...args) {
    const result = JSON.parse((await box.run([...args, '--json', ...from])).stdout);
    log.push(`${args.join(' ')}: ${result.error?.message ?? 'done'}`);
    return result.error?.code;
  }

  function change(side, key, file) {
    log.push(`${side === fork ? 'fork' : 'parent'} ${key}: ${JSON.stringify(file)}`);
    put(side.folder, key, side.model[key], file);
    const { [key]: old, ...others } = side.model;
    side.model = file ? { ...others, [key]: file } : others;
  }

  function commit(folder) {
    log.push(`commit in ${folder === job ? 'fork' : 'parent'}`);
    folder.git('add', '-A');
    folder.git('reset', '-q', '--', '.env');
    folder.git('commit', '-q', '--allow-empty', '-m', 'work');
  }

  const onFile = (edit) => (step) => {
    const side = step.flag ? fork : parent;
    const keys = Object.keys(side.model).filter((key) => key !== 'ignore');
    const key = keys[step.a % keys.length];
    if (key) change(side, key, edit(side.model[key], step, key));
  };

  const steps = {
    // Each side mostly keeps to a slot of its own, or every merge would conflict.
    edit: onFile((file, { b, flag }) =>
      file[1] || flag
        ? { ...file, [!file[1] ? 0 : b % 12 ? Number(flag) * 2 : 1]: `edit-${log.length}` }
        : file,
    ),
    remove: onFile((file, { b }) => (b % 2 ? undefined : file)),
    rename: onFile((file) => {
      const swapped = (name) =>
        name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
      return file[1] ? { ...file, name: file.name.replace(/[^/.](?=[^/]*$)/, swapped) } : file;
    }),
    chmod: onFile((file, { b }, key) =>
      file[1] && [parent, fork].every(({ model }) => model[key]?.mode === base[key]?.mode)
        ? { ...file, mode: [0o600, 0o640, 0o700, 0o750][b % 4] }
        : file,
    ),
    create: ({ flag, b }) =>
      change(
        flag ? fork : parent,
        `new${log.length}`,
        fileOf(`made/new${log.length}`, b % 2 ? 0o644 : 0o600),
      ),
    ignore: () =>
      change(fork, 'ignore', {
        ...START.ignore,
        0: fork.model.ignore[0] === '.env' ? 'dist' : '.env',
      }),
    async turn(step) {
      await turn('work', () => steps.edit({ ...step, flag: false }));
      points.push({ turn: ++turns, model: parent.model, base });
    },
    async rewind({ a, flag }) {
      const point = points[a % points.length];
      if (!point) return;
      const before = parent.model;
      assert.not(await run('rewind', String(point.turn)));
      parent.model = point.model;
      check();
      if (flag && !isDeepStrictEqual(bytesOf(before), bytesOf(point.model))) {
        assert.not(await run('rewind', '--undo'));
        parent.model = before;
      } else [base, points] = [point.base, points.filter((each) => each.turn <= point.turn)];
    },
    async merge({ a, flag }) {
      const [before, result] = [parent.model, merged(base, parent.model, fork.model)];
      const refusal = await run('merge', 'job');
      if (!result) return assert.is(refusal, 'conflict');
      if (refusal) assert.is(refusal, 'nothing_to_merge');
      parent.model = result;
      if (refusal) return;
      check();
      if (a % 3) return void (base = fork.model);
      const key = `later${log.length}`;
      change(parent, key, fileOf(key));
      assert.not(await run('merge', '--undo', ...(flag ? ['--force'] : [])));
      parent.model = { ...before, [key]: fileOf(key) };
    },
    async part({ a }) {
      const keys = Object.keys({ ...base, ...fork.model });
      const changed = keys.filter((key) => !isDeepStrictEqual(base[key], fork.model[key]));
      const key = changed[a % changed.length];
      if (!key) return;
      const { [key]: old, ...others } = base;
      const taken = fork.model[key] ? { ...others, [key]: fork.model[key] } : others;
      const result = merged(base, parent.model, taken);
      const refusal = await run('merge', 'job', (fork.model[key] ?? old).name);
      assert.is(refusal, result ? undefined : 'conflict');
      if (result) [parent.model, base] = [result, taken];
    },
    commit: ({ flag }) => commit(flag ? job : repo),
    async sync() {
      commit(repo);
      const result = merged(base, fork.model, parent.model);
      const refusal = await run('sync', 'job');
      // A commit may conflict though the files in the end do not.
      if (refusal || !result) return assert.is(refusal, 'conflict');
      [fork.model, base, points] = [result, parent.model, []];
      assert.is(job.git('merge-base', 'HEAD', 'main'), repo.git('rev-parse', 'HEAD'));
    },
    async land({ flag }) {
      const result = merged(base, parent.model, fork.model);
      const refusal = await run('land', 'job', ...(flag ? ['--squash'] : []));
      if (refusal || !result)
        return assert.match(refusal, result ? /conflict|nothing_to_land/ : /conflict/);
      [parent.model, base, points] = [result, fork.model, []];
    },
    /** Has the parent take the fork's side of whatever conflicts. */
    settle() {
      for (const key of Object.keys(base)) {
        const only = (model) => (model[key] ? { [key]: model[key] } : {});
        if (!merged(only(base), only(parent.model), only(fork.model)))
          change(parent, key, fork.model[key]);
      }
    },
  };

  function check() {
    assert.equal(repo.bytes(), { ...bytesOf(parent.model), '.env': '644 never touched' });
    assert.equal({ ...job.bytes(), '.env': '' }, { ...bytesOf(fork.model), '.env': '' });
  }
  return { steps, check, log };
}

const WEIGHTS = {
  edit: 10,
  remove: 1,
  rename: 2,
  chmod: 2,
  create: 2,
  ignore: 2,
  turn: 2,
  rewind: 2,
  merge: 4,
  settle: 4,
  part: 1,
  commit: 2,
  sync: 2,
  land: 2,
};
const step = fc.record({
  kind: fc.oneof(
    ...Object.entries(WEIGHTS).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight })),
  ),
  a: fc.nat(59),
  b: fc.nat(59),
  flag: fc.boolean(),
});

test('after every step, the bytes and modes on disk are those of the model', () =>
  fc.assert(
    fc.asyncProperty(fc.noBias(fc.array(step, { minLength: 70, maxLength: 70 })), (sequence) =>
      inSandbox(async (box) => {
        const { steps, check, log } = await userIn(box);
        try {
          for (const next of sequence) {
            await steps[next.kind](next);
            check();
          }
        } catch (error) {
          throw new Error([error.message, error.details, ...log].join('\n'), { cause: error });
        }
      })(),
    ),
    { seed, numRuns, endOnFailure: true, includeErrorInReport: true },
  ));

test.run();
