import { execFile } from 'node:child_process';
import { ForkmuxError } from '../system/errors.ts';
import { shellLine } from '../system/text.ts';

export interface TmuxOptions {
  /** The server's socket. By default it is the caller's server, else the user's usual one. */
  socket?: string;
  /** The whole environment of the client, which a server that it starts will keep. */
  env?: Record<string, string>;
  /** Output that shows the command to have worked, though a hook of the user's failed after it. */
  proof?: RegExp;
}

/**
 * Runs commands in one call to tmux. Every argument arrives as it is given. This is the one place
 * that does without execa, whose loading alone would put `queue` and `that` over their budgets.
 */
export function tmux(
  commands: string[][],
  { socket, env, proof }: TmuxOptions = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(
      'tmux',
      argumentsOf(commands, socket),
      { env, maxBuffer: Infinity },
      (error, stdout, stderr) =>
        error && !proof?.test(stdout)
          ? reject(failure(error.code, (stderr || stdout).trimEnd()))
          : resolve(stdout.replace(/\n$/, '')),
    );
  });
}

function failure(code: unknown, stderr: string): ForkmuxError {
  if (code === 'ENOENT') {
    return new ForkmuxError('no_tmux', 'tmux is not on the PATH. Install tmux 3.2 or later.');
  }
  if (/^error connecting to .*\(Operation not permitted/.test(stderr)) {
    const cure = "An agent's sandbox denies that socket: run this command outside the sandbox.";
    return new ForkmuxError('tmux_denied', `tmux: ${stderr}. ${cure}`);
  }
  const gone =
    /no server running|error connecting to .*\((No such file|Connection refused)|server exited|no current target/.test(
      stderr,
    );
  return new ForkmuxError(gone ? 'no_server' : 'tmux_failed', `tmux: ${stderr}`);
}

/** Shows a pane on this terminal until the user detaches. */
export async function attachTerminal(pane: string, socket: string): Promise<void> {
  const { execa } = await import('execa');
  await execa('tmux', argumentsOf([['attach-session', '-t', pane]], socket), {
    stdio: 'inherit',
    reject: false,
  });
}

/** The same, for the user to type. */
export function attachCommand({
  sessionName,
  socket,
}: {
  sessionName: string;
  socket: string;
}): string {
  const server = socket.endsWith('/default') ? [] : ['-S', socket];
  return shellLine(['tmux', ...server, 'attach', '-t', sessionName]);
}

/** Makes text that tmux would expand as a format stand for itself. */
export function literal(text: string): string {
  // `##` is kept as it is before `[`, so that pair is split by a format that expands to nothing.
  return text.replaceAll('#', '##').replaceAll('#[', '##{@forkmux_nothing}[');
}

export const callerSocket = (): string | undefined =>
  process.env.TMUX?.replace(/,\d+,-?\d+$/, '') || undefined;

function argumentsOf(commands: string[][], socket: string | undefined): string[] {
  const words = commands.flatMap((command) => [
    ';',
    ...command.map((word) => word.replace(/;$/, '\\;')),
  ]);
  // Without -u, tmux drops tabs and non-ASCII text from its output in the C locale.
  return ['-u', ...(socket ? ['-S', socket] : []), ...words.slice(1)];
}
