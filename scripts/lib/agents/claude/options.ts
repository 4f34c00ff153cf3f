import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseJson } from '../../system/files.ts';
import { processes } from '../../system/processes.ts';
import type { Launch } from '../../tree/node.ts';
import { words } from '../arguments.ts';

const SWITCHES = words(`
  --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief
  --chrome --no-chrome --dangerously-skip-permissions --disable-slash-commands --ide --restricted
  --exclude-dynamic-system-prompt-sections --safe-mode --strict-mcp-config --verbose
  -c --continue --fork-session -p --print --bg --background --tmux --no-session-persistence
  --include-partial-messages --include-hook-events --replay-user-messages --forward-subagent-text
  --init --init-only --maintenance`);

const WITH_VALUE = words(`
  --agent --agents --append-system-prompt --append-system-prompt-file --autocompact -d --debug --effort
  --fallback-model --managed-settings --model --permission-mode --plugin-dir --plugin-url
  --prompt-suggestions --remote-control-session-name-prefix --setting-sources --settings
  --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode`);
const LISTS = words(`
  --add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --betas --file
  --mcp-config --tools --channels`);
const PATHS = words(`
  --add-dir --agents --mcp-config --plugin-dir --settings --system-prompt-file
  --append-system-prompt-file`);
const ONE_WORD = words(
  '--model --fallback-model --effort --permission-mode --agent --autocompact --setting-sources --teammate-mode --system-prompt-snapshot --plugin-url',
);
const GRANTS = words(`
  --dangerously-skip-permissions --allow-dangerously-skip-permissions --permission-mode --add-dir
  --allowedTools --allowed-tools`);
/** These choose the conversation or make the client headless, so they are the parent's alone. */
const NOT_INHERITED = words(`
  -c --continue -r --resume --resume-session-at --fork-session --session-id -n --name --from-pr
  --teleport --cloud --environment --desktop -w --worktree --tmux --bg --background --file
  --remote-control --debug-file -p --print --input-format --output-format --json-schema
  --include-partial-messages --include-hook-events --replay-user-messages --forward-subagent-text
  --no-session-persistence --max-turns --max-budget-usd --permission-prompts
  --permission-prompt-tool --sdk-url --init --init-only --maintenance --bg-spare --agent-id
  --agent-name --agent-color --agent-type --team-name --parent-session-id`);

export type Started = Launch & {
  /** Options that are not known here and may have had a value. */
  unclear?: string[];
  /** Options that give permissions and may have been part of a prompt. */
  doubted?: string[];
};

const isKnown = (flag: string): boolean =>
  [SWITCHES, WITH_VALUE, LISTS, NOT_INHERITED].some((set) => set.has(flag));

/**
 * What a fork takes from its parent's command line. An option that is not known here is kept,
 * since it may narrow what the parent is allowed to do. If it is not plain whether the next word is its
 * value or the prompt, neither is kept, and `unclear` names the option.
 */
export function launchFromArgv(
  argv: string[],
  cwd: string,
  { joined = processes.joinsWords } = {},
): Started {
  const launch: Started = { options: [] };
  const exists = (path: string): boolean => path.length < 250 && existsSync(resolve(cwd, path));
  for (const [word, ...given] of joined ? optionsInJoined(argv, launch) : optionsIn(argv)) {
    const flag = word.split('=')[0]!;
    if (!isKnown(flag)) {
      if (given.length > 0) (launch.unclear ??= []).push(flag);
      else launch.options.push(word);
      continue;
    }
    const values = joined ? given.flatMap((text) => valuesIn(text, flag, exists)) : given;
    if (flag === '--model') launch.model = values[0];
    else if (flag === '--effort') launch.effort = values[0];
    else if (flag === '--permission-mode') launch.permissionMode = values[0];
    else if (flag === '--dangerously-skip-permissions') {
      // The parent may have left that mode since, and this flag would override the one it has.
      launch.permissionMode = 'bypassPermissions';
      launch.options.push('--allow-dangerously-skip-permissions');
    } else if (!NOT_INHERITED.has(flag)) {
      const absolute = (value: string): string =>
        PATHS.has(flag) && value && exists(value) ? resolve(cwd, value) : value;
      launch.options.push(flag, ...values.map(absolute));
    }
  }
  return launch;
}

/** Where words have run together, an option that follows plain words may be part of a prompt. */
function optionsInJoined(given: string[], launch: Started): [flag: string, ...values: string[]][] {
  // Once some text has begun, only an option that we know can end it.
  const argv: string[] = [];
  for (const word of given) {
    const inText = argv.length > 0 && !isFlag(argv.at(-1)!) && / /.test(argv.at(-1)!);
    if (inText && word !== '--' && !isKnown(word.split('=')[0]!))
      argv.push(`${argv.pop()} ${word}`);
    else argv.push(word);
  }
  const isProse = (word: string, at: number): boolean =>
    !LISTS.has(argv[at - 1] ?? '') && /(^|[ /])\p{L}+ \p{L}+( |$)/u.test(word);
  const end = argv.findIndex(isProse) + 1 || argv.length;
  const sure = [...optionsIn(argv.slice(0, end))].length;
  return [...optionsIn(argv)].filter(([flag, value], at) => {
    const isSafe = at < sure || !GRANTS.has(flag) || value === 'plan';
    if (!isSafe) (launch.doubted ??= []).push(flag);
    return isSafe;
  });
}

/** An option's values, from text in which they have run together with each other and the prompt. */
function valuesIn(text: string, flag: string, exists: (path: string) => boolean): string[] {
  if (ONE_WORD.has(flag)) return text.split(' ', 1);
  const json =
    /^[[{]/.test(text) &&
    Array.from(text.matchAll(/[}\]](?= |$)/g), ({ index }) => text.slice(0, index + 1)).find(
      parseJson,
    );
  if (json)
    return [
      json,
      ...(LISTS.has(flag) && text !== json
        ? valuesIn(text.slice(json.length + 1), flag, exists)
        : []),
    ];
  const ends = PATHS.has(flag) ? [...text.slice(0, 250).matchAll(/ |$/g)] : [];
  const path = ends.map(({ index }) => text.slice(0, index)).findLast(exists);
  if (!path) return [text];
  const rest = LISTS.has(flag) && text.slice(path.length + 1);
  return rest ? [path, ...valuesIn(rest, flag, exists)] : [path];
}

const isFlag = (word: string): boolean => /^--?[a-zA-Z][\w-]*(=|$)|^--$|^-[dnrw]\S/.test(word);

/** An option that is not known comes as it was written, with the word after it. */
export function* optionsIn(argv: string[]): Generator<[flag: string, ...values: string[]]> {
  for (let at = 1; at < argv.length && argv[at] !== '--';) {
    const word = argv[at++]!;
    if (!isFlag(word)) continue;
    const [, flag = word, joined] =
      /^(-[dnrw])(.+)$/s.exec(word) ?? /^([^=]*)=(.*)$/s.exec(word) ?? [];
    if (joined !== undefined) {
      yield isKnown(flag) ? [flag, joined] : [word];
      continue;
    }
    const values: string[] = [];
    const most = SWITCHES.has(flag) ? 0 : LISTS.has(flag) ? Infinity : 1;
    while (values.length < most && at < argv.length && !isFlag(argv[at]!)) values.push(argv[at++]!);
    yield [flag, ...values];
  }
}
