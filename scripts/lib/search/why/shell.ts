import { basename } from 'node:path';
import { marked, type Patch, wholeFile } from '../../agents/work.ts';
import { userPath } from '../../system/paths.ts';
import { commandsIn, type ShellCommand } from './shell-syntax.ts';

/** What a shell script did, as far as its text tells. One that only reads or searches did nothing. */
export interface ShellWork {
  /** With absolute paths. A path is empty where the shell chose the files. */
  patches: Patch[];
  /** The arguments of each command that makes a commit or a pull request. */
  commits: string[];
  runs: ShellRun[];
}

/** Programs were run in a folder, and may have changed any file. */
export interface ShellRun {
  folder: string;
  /** One of them brings in what was written elsewhere or earlier, as `git pull` does. */
  copies: boolean;
}

/** Words that come before the program's name. */
const LEAD = /^(\w+=|(then|do|else|if|time|sudo|env|exec|command|xargs|-0|-r|[{!])$)/;
const INTERPRETER = /^(python[\d.]*|node|bun|deno|ruby|perl)$/;
const WRITES = /write_text|\.write\(|writeFile|appendFile|writelines|open\([^)\n]*[,=] *['"][wa>]/;
const FILE_NAME = /['"`]([\w@~/.+-]*[\w-]\.[a-z]\w{0,7}|[\w~/.-]*[A-Z][a-z]+file)['"`]/g;
const SUBSTITUTION =
  /(?:^|[^a-z])s([^\w\s\\])((?:(?!\1)[^\\]|\\[^])*)\1((?:(?!\1)[^\\]|\\[^])*)\1/g;
const ONLY_READS =
  /^(cat|cd|diff|echo|e?grep|find|head|jq|ls|nl|printf|pwd|rg|sed|sleep|tail|test|true|wc|which|git (add|blame|branch|diff|fetch|grep|log|ls-files|push|rev-parse|show|status))$/;
const COPIES =
  /^(cp|patch|rsync|scp|git (am|apply|checkout|cherry-pick|merge|pull|rebase|reset|restore|revert|stash|switch)|forkmux|fork-\w+)$/;
const MOST_FILES = 20;

export function shellWork(script: string, start: string): ShellWork {
  const work: ShellWork = { patches: [], commits: [], runs: [] };
  const variables = new Map<string, string>();
  const expanded = (word: string): string =>
    word.replace(/\$\{?(\w+)\}?/g, (name, key: string) => variables.get(key) ?? name);
  let folder = start;
  for (const command of commandsRunBy(script)) {
    for (const word of command.words) {
      const [, name, value] = /^(\w+)=(.*)/.exec(word) ?? [];
      if (name) variables.set(name, expanded(value!));
    }
    const [program, ...args] = programOf(command);
    if (program === 'cd' && args[0]) folder = userPath(expanded(args[0]), folder);
    if (makesCommit(program, args)) work.commits.push([...args, command.input].join('\n'));
    const patches = patchesOf(command);
    const isRedirected = command.output !== undefined && !command.output.path.startsWith('/dev/');
    if (isRedirected || patches.length > 0 || !ONLY_READS.test(program)) {
      if (work.runs.at(-1)?.folder !== folder) work.runs.push({ folder, copies: false });
      work.runs.at(-1)!.copies ||= copies(command);
    }
    for (const patch of patches) {
      const path = expanded(patch.path);
      const isKnown = path !== '' && !/[$*?{]/.test(path);
      if (path.startsWith('/dev/') || (!isKnown && patch.hunks.length === 0)) continue;
      work.patches.push({ ...patch, path: isKnown ? userPath(path, folder) : '' });
    }
  }
  return work;
}

/** With those inside each `sh -c`. */
function commandsRunBy(script: string): ShellCommand[] {
  return commandsIn(script).flatMap((command) => {
    const [program, flags = '', inner = ''] = programOf(command);
    const isShell = /^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(flags);
    return isShell ? [...commandsRunBy(inner), command] : command;
  });
}

function programOf({ words }: ShellCommand): [program: string, ...args: string[]] {
  const isFind = words[0] === 'find' && words.includes('-exec');
  const rest = isFind ? words.slice(words.indexOf('-exec') + 1) : words;
  const [program = '', ...args] = rest.slice(
    Math.max(
      0,
      rest.findIndex((word) => !LEAD.test(word)),
    ),
  );
  if (program !== 'git') return [basename(program), ...args];
  const step = args.findIndex(
    (word, at) => !word.startsWith('-') && !/^-[cC]$/.test(args[at - 1] ?? ''),
  );
  return [`git ${args[step]}`, ...args.slice(step + 1)];
}

const makesCommit = (program: string, args: string[]): boolean =>
  (program === 'git commit' && !args.includes('--dry-run')) ||
  (program === 'gh' && args[0] === 'pr' && args[1] === 'create');

function copies(command: ShellCommand): boolean {
  const [program, ...args] = programOf(command);
  const isNewBranch = args.length === 2 && /^-[bc]$/i.test(args[0]!);
  if (/^git (checkout|switch)$/.test(program) && isNewBranch) return false;

  const printsFile = /^(cat|git show)$/.test(program) && args.length > 0;
  return COPIES.test(program) || (printsFile && command.output !== undefined);
}

function patchesOf(command: ShellCommand): Patch[] {
  const [program, ...args] = programOf(command);
  const operands = args.filter((word) => word && !word.startsWith('-'));
  const input = command.input ?? (command.piped && printedBy(command.piped));
  const touched = (path: string): Patch => ({ path, hunks: [] });

  if (/^(git )?(mv|rm)$/.test(program)) return operands.map(touched);
  if (program === 'cp') return operands.slice(-1).map(touched);
  if (program === 'git apply' || program === 'patch') return patchesInDiff(input ?? '');
  if (program === 'tee') return input ? operands.map((path) => wholeFile(path, input)) : [];
  if (/^(g?sed|perl)$/.test(program) && args.some((word) => /^(-[\da-zE]*i|--in-place)/.test(word)))
    return editsInPlace(args);
  const code = INTERPRETER.test(program) ? (input ?? operands.join('\n')) : '';
  if (WRITES.test(code)) return editsByProgram(code);

  const { output } = command;
  const text = output && printedBy(command);
  return text ? [{ ...wholeFile(output.path, text), isBlind: !output.appends }] : [];
}

function printedBy(command: ShellCommand): string | undefined {
  const [program, ...args] = programOf(command);
  if (program === 'cat') return command.input;
  if (program === 'echo')
    return withBreaks(args.filter((word) => !/^-[neE]+$/.test(word)).join(' '));
  if (program !== 'printf') return undefined;
  return withBreaks((args[0]?.includes('%s') ? args.slice(1) : args).join('\n'));
}

const withBreaks = (text: string): string => text.replaceAll('\\n', '\n');

function editsInPlace(args: string[]): Patch[] {
  const operands = args.filter((word) => word && !word.startsWith('-'));
  const given = args.filter((_, at) => /^-\w*e$/.test(args[at - 1] ?? ''));
  const scripts = given.length > 0 ? given : operands.slice(0, 1);
  const hunks = scripts.flatMap((script) => {
    const inserted = /^(?:\d+|\$|\/(?:[^/\\]|\\.)*\/) *[aic][\\ ]\n?([^]+)/.exec(script)?.[1];
    if (inserted) return [marked('+', withBreaks(inserted))];
    // What a pattern has besides plain text, and what its groups stand for, cannot be known.
    return Array.from(script.matchAll(SUBSTITUTION), ([, , old, text]) => [
      ...marked(
        '-',
        old!.replace(/\\[bnsSwd][*+]?|(?<!\\)(\.[*+]\??|\[[^\]]*\][*+]?|[$^])/g, '\n'),
      ),
      ...marked('+', text!.replace(/\\[n\d]|\$\{?\d\}?/g, '\n')),
    ]);
  });
  const files = operands.filter((word) => !scripts.includes(word));
  return (files.length > 0 ? files : ['']).map((path) => ({ path, hunks }));
}

/** A program's strings hold the old text as well as the new. */
function editsByProgram(code: string): Patch[] {
  const paths = new Set(Array.from(code.matchAll(FILE_NAME), ([, path]) => path!));
  const text = withBreaks(code).replace(/[`'"]+/g, '\n');
  return [...paths].slice(0, MOST_FILES).map((path) => wholeFile(path, text));
}

function patchesInDiff(diff: string): Patch[] {
  const patches: Patch[] = [];
  for (const line of diff.split('\n')) {
    const path = /^\+\+\+ (?:b\/)?([^\t]+)/.exec(line)?.[1];
    if (path) patches.push({ path, hunks: [] });
    else if (line.startsWith('@@')) patches.at(-1)?.hunks.push([]);
    else if (/^(?!--- )[-+ ]/.test(line)) patches.at(-1)?.hunks.at(-1)?.push(line);
  }
  return patches;
}
