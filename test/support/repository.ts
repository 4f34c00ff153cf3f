import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder } from '../../scripts/lib/system/files.ts';

const SETTINGS = [
  'user.name=test',
  'user.email=test@example.invalid',
  'commit.gpgSign=false',
  'gc.auto=0',
  'init.defaultBranch=main',
  'protocol.file.allow=always',
].flatMap((setting) => ['-c', setting]);

/** A folder with git and files as a user handles them. No identity is saved in any config. */
export function folderAt(root) {
  const folder = {
    root,
    path: (path) => join(root, path),
    git: (...args) =>
      execFileSync('git', [...SETTINGS, ...args], {
        cwd: root,
        env: {
          PATH: process.env.PATH,
          HOME: root,
          GIT_CONFIG_NOSYSTEM: '1',
          GIT_OPTIONAL_LOCKS: '0',
        },
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'pipe'],
      }).trimEnd(),
    /** A null content deletes the file. */
    write(files) {
      for (const [path, content] of Object.entries(files)) {
        fs.mkdirSync(dirname(join(root, path)), { recursive: true });
        if (content === null) fs.rmSync(join(root, path), { recursive: true, force: true });
        else fs.writeFileSync(join(root, path), content);
      }
      return folder;
    },
    read: (path) =>
      fs.existsSync(join(root, path)) ? fs.readFileSync(join(root, path), 'utf8') : null,
    /** Every working file's content, by path. */
    files: () =>
      Object.fromEntries(
        (fs.existsSync(root) ? fs.readdirSync(root, { recursive: true }) : [])
          .filter((path) => !/^\.git(\/|$)/.test(path) && fs.lstatSync(join(root, path)).isFile())
          .sort()
          .map((path) => [path, folder.read(path)]),
      ),
    /** Every file's mode and bytes, and every link's target, by path. */
    bytes: () =>
      Object.fromEntries(
        [...filesUnder(root, '')]
          .filter((path) => !/^\.git(\/|$)/.test(path))
          .sort()
          .map((path) => {
            const [file, stats] = [join(root, path), fs.lstatSync(join(root, path))];
            const mode = (stats.mode & 0o777).toString(8);
            return [
              path,
              stats.isFile()
                ? `${mode} ${fs.readFileSync(file, 'latin1')}`
                : `-> ${fs.readlinkSync(file)}`,
            ];
          }),
      ),
    commit(files = {}) {
      folder.write(files).git('add', '-A');
      folder.git('commit', '-q', '--allow-empty', '-m', 'work');
      return folder;
    },
    status: () => folder.git('status', '--porcelain', '-uall').split('\n').filter(Boolean),
    /** All that forkmux must leave as it found it. */
    state: () => ({
      index: fs.readFileSync(
        folder.git('rev-parse', '--path-format=absolute', '--git-path', 'index'),
        'hex',
      ),
      head: folder.git('rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
      stash: folder.git('stash', 'list'),
      log: folder.git('log', '--all', '--format=%H'),
    }),
  };
  return folder;
}

/** Makes a repository, with one commit if `files` are given. */
export function repositoryAt(root, files) {
  fs.mkdirSync(root, { recursive: true });
  const folder = folderAt(fs.realpathSync(root));
  folder.git('init', '-q');
  return files ? folder.commit(files) : folder;
}

/** Ten numbered lines, some of them replaced: `lines({ 2: 'mine' })`. */
export const lines = (changes = {}) =>
  Array.from({ length: 10 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join('');
