import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { startModel } from './model.ts';
import { isAlive, paneOf } from './pane.ts';
import { until } from './poll.ts';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cli = join(root, 'dist/forkmux.cjs');
export const clients = process.env.FORKMUX_TEST_CLIENTS ?? join(root, 'test/clients');

export const applePs = join(root, 'test/support/apple-ps.sh');

const KEY = 'made-up-key-for-the-scripted-model';

/** Wraps a test so that it gets a sandbox, which is removed afterwards. */
export const inSandbox = (test, options) => async () => {
  const box = await sandbox(options);
  try {
    await test(box);
  } finally {
    await box.stop();
  }
};

/**
 * A throwaway home with an environment built from nothing, a tmux server of its own, our copy of
 * the clients and the scripted model. Nothing in it can reach the real home, tmux or network.
 */
export async function sandbox({
  folder = 'project',
  asMac = process.env.FORKMUX_TEST_PROCESSES === 'ps',
  tmuxConfig = '',
} = {}) {
  // Short, because a socket's path is limited to about 100 bytes.
  const base = fs.realpathSync(fs.mkdtempSync('/tmp/fm-'));
  const home = join(base, 'home');
  const bin = join(base, 'bin');
  const project = join(home, folder);
  const claudeHome = join(home, '.claude');
  for (const dir of [bin, project, join(claudeHome, 'sessions')]) {
    fs.mkdirSync(dir, { recursive: true });
  }
  const tmuxProgram = process.env.FORKMUX_TEST_TMUX ?? (await onPath('tmux'));
  const programs = {
    node: process.execPath,
    tmux: tmuxProgram,
    git: await onPath('git'),
    claude: join(clients, 'node_modules/.bin/claude'),
    codex: join(clients, 'node_modules/.bin/codex'),
    forkmux: cli,
    ...(asMac && process.platform === 'linux' && { ps: applePs }),
  };
  for (const [name, path] of Object.entries(programs)) fs.symlinkSync(path, join(bin, name));

  const model = await startModel();
  const env = {
    HOME: home,
    TMUX_TMPDIR: base,
    TMPDIR: base,
    PATH: `${bin}:/usr/bin:/bin`,
    SHELL: '/bin/sh',
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    HTTP_PROXY: model.url,
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    HF_HUB_OFFLINE: '1',
    FORKMUX_CLAUDE_POLICY: join(home, 'policy'),
    FORKMUX_BACKGROUND_INDEXING: 'false',
    ...(asMac && { FORKMUX_PROCESSES: 'ps' }),
    ...(process.env.FORKMUX_TEST_MOD && { FORKMUX_MOD: process.env.FORKMUX_TEST_MOD }),
  };
  const socket = join(base, `tmux-${process.getuid()}`, 'default');
  fs.mkdirSync(dirname(socket), { mode: 0o700 });
  const tmuxFile = join(base, 'tmux.conf');
  // Otherwise tmux 3.2 makes every window that nobody is attached to 80 by 24.
  const isOldTmux = /^tmux 3\.2/.test((await execa(tmuxProgram, ['-V'])).stdout);
  fs.writeFileSync(tmuxFile, `${isOldTmux ? 'set -g window-size largest\n' : ''}${tmuxConfig}`);
  const trusted = {};
  let sessions = 0;

  const box = {
    base,
    home,
    bin,
    project,
    claudeHome,
    socket,
    env,
    model,

    /** Runs any program in the sandbox. A failure is returned, not thrown. */
    exec: (program, args, options = {}) =>
      execa(program, args, {
        cwd: project,
        reject: false,
        ...(options.input === undefined && !options.stdio && { stdin: 'ignore' }),
        ...options,
        extendEnv: false,
        env: { ...env, ...options.env },
      }),
    /** Runs the built forkmux. */
    run: (args, options) => box.exec(process.execPath, [cli, ...args], options),
    async json(args, options) {
      const { exitCode, stdout, stderr } = await box.run([...args, '--json'], options);
      if (exitCode !== 0) throw new Error(`forkmux ${args.join(' ')}: ${stdout}${stderr}`);
      return JSON.parse(stdout);
    },
    async tmux(...args) {
      const all = ['-u', '-f', tmuxFile, '-S', socket, ...args];
      return (await box.exec(tmuxProgram, all, { reject: true })).stdout;
    },
    panes: async () =>
      (await box.tmux('list-panes', '-a', '-F', '#{pane_id}').catch(() => '')).split('\n'),
    pane: (id) => paneOf(box, id),

    /** Writes a file, by a path under the home or an absolute one. */
    write(path, text, mode) {
      const file = path.startsWith('/') ? path : join(home, path);
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, typeof text === 'string' ? text : JSON.stringify(text), { mode });
      return file;
    },
    /** Saves the answers that skip Claude Code's dialogs in that folder. */
    trust(dir) {
      trusted[fs.realpathSync(dir)] = { hasTrustDialogAccepted: true };
      box.write('.claude.json', {
        hasCompletedOnboarding: true,
        hasSeenAutoDefaultNudge: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
        projects: trusted,
      });
    },
    transcript: (id) =>
      (fs.existsSync(join(claudeHome, 'projects'))
        ? fs.readdirSync(join(claudeHome, 'projects'))
        : []
      )
        .map((name) => join(claudeHome, 'projects', name, `${id}.jsonl`))
        .find((path) => fs.existsSync(path)),

    /** Opens a tmux session that runs `command`, a shell by default. */
    async open(command = ['sh'], { cwd = project, env: more = {}, size = [160, 50] } = {}) {
      const variables = Object.entries(more).map((pair) => pair.join('='));
      const id = await box.tmux(
        ...['new-session', '-d', '-P', '-F', '#{pane_id}', '-s', `user${++sessions}`],
        ...['-x', String(size[0]), '-y', String(size[1]), '-c', cwd.replaceAll('#', '##')],
        ...['env', ...variables, ...command],
        ...(isOldTmux
          ? [
              ';',
              'resize-window',
              '-x',
              `${size[0]}`,
              '-y',
              `${size[1]}`,
              ';',
              'set',
              '-wu',
              'window-size',
            ]
          : []),
      );
      return paneOf(box, id);
    },
    /** Starts the real Claude Code in a session of its own, and waits for its prompt. */
    claude: async ({ args = [], ...options } = {}) =>
      (await box.open(['claude', ...args], options)).ready(),

    /** Ends the sandbox's tmux server, and waits for what ran in it. */
    async killServer() {
      const pids = await box.tmux('list-panes', '-a', '-F', '#{pane_pid}\n#{pid}').catch(() => '');
      await box.tmux('kill-server').catch(() => {});
      // A client that is shutting down would write into the folder while it is removed.
      const running = () => pids.split('\n').filter((pid) => pid && isAlive(Number(pid)));
      await until(() => running().length === 0, undefined, { seconds: 15 }).catch(() => {});
    },
    async stop() {
      await box.killServer();
      // Claude Code's own daemon, which runs its background conversations, is not tmux's to end.
      if (fs.existsSync(join(claudeHome, 'jobs')))
        await box.exec('claude', ['daemon', 'stop', '--any']);
      model.stop();
      await fs.promises.rm(base, { recursive: true, force: true, maxRetries: 10 });
    },
  };
  box.trust(project);
  return box;
}

const onPath = async (name) => (await execa('sh', ['-c', 'command -v "$0"', name])).stdout;
