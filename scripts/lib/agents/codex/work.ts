import { isAbsolute, join } from 'node:path';
import type { ToolCall, ToolResult } from '../../conversation/model.ts';
import { parseJson } from '../../system/files.ts';
import { shellLine } from '../../system/text.ts';
import { asText } from '../jsonl/scan.ts';
import { NO_WORK, type Patch, type Work } from '../work.ts';

const PATCH = /^\*\*\* Begin Patch\r?$[^]*?^\*\*\* End Patch/gm;
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[^])*`/g;
const SHELLS = /^(exec_command|shell|shell_command|local_shell|container\.exec)$/;
const FAILED = /^(apply_patch verification failed|patch rejected|aborted|Script failed)/;
const REFUSED = /^.{0,80}(rejected by user|Rejected\()/;

export function workOf({ tool, input }: ToolCall, result: ToolResult | undefined): Work {
  if (REFUSED.test(result?.text ?? '')) return NO_WORK;
  const { texts, commands } = partsOf(tool, input);
  const hasFailed = FAILED.test(result?.text ?? '') || (tool === 'apply_patch' && result?.isError);
  const folder = commands.length === 1 && tool !== 'exec' ? commands[0]!.folder : undefined;
  const patches = (hasFailed ? [] : texts)
    .flatMap((text) => text.match(PATCH) ?? [])
    .flatMap(patchesIn)
    .map((patch) =>
      folder && !isAbsolute(patch.path) ? { ...patch, path: join(folder, patch.path) } : patch,
    );
  return { patches, commands };
}

/** The texts that may hold a patch, and the shell commands. */
function partsOf(tool: string, input: unknown): { texts: string[] } & Pick<Work, 'commands'> {
  const given = Object(input) as Record<string, unknown>;
  if (tool === 'apply_patch') return { texts: [String(given.input ?? input)], commands: [] };
  if (tool === 'exec' && typeof input === 'string') return partsOfProgram(input);
  if (!SHELLS.test(tool)) return { texts: [], commands: [] };
  const argv = [given.cmd ?? given.command].flat().map(String);
  const script = argv.length === 1 || /^-\w*c$/.test(argv.at(-2)!) ? argv.at(-1)! : shellLine(argv);
  return {
    texts: argv.filter(() => script.includes('apply_patch')),
    commands: [{ script, folder: asText(given.workdir ?? given.working_directory) }],
  };
}

/** `exec` takes JavaScript that calls the other tools. Only its literal strings can be known. */
function partsOfProgram(program: string): ReturnType<typeof partsOf> {
  const parts: ReturnType<typeof partsOf> = { texts: [], commands: [] };
  for (const { 0: literal, index } of program.matchAll(STRING)) {
    const before = program.slice(Math.max(0, index - 16), index);
    const text = before.endsWith('String.raw') ? literal.slice(1, -1) : unescaped(literal);
    const key = /\b(cmd|workdir)["']?: *$/.exec(before)?.[1];
    const last = parts.commands.at(-1);
    if (key === 'cmd') parts.commands.push({ script: text });
    else if (key && last) last.folder = text;
    if (program.includes('apply_patch')) parts.texts.push(text);
  }
  return parts;
}

const unescaped = (literal: string): string =>
  literal
    .slice(1, -1)
    .replace(/\\(u[\da-f]{4}|[^])/gi, (escape, sign: string) => parseJson(`"${escape}"`) ?? sign);

function patchesIn(text: string): Patch[] {
  const patches: Patch[] = [];
  for (const line of text.split('\n')) {
    const [, action, path = ''] = /^\*\*\* (\w+) (?:File|to): (.+?)\s*$/.exec(line) ?? [];
    // "Add" also writes over a file that is there.
    if (action) patches.push({ path, hunks: [[]], isBlind: action === 'Add' });
    else if (line.startsWith('@@')) patches.at(-1)?.hunks.push([]);
    else if (/^[-+ ]/.test(line)) patches.at(-1)?.hunks.at(-1)!.push(line);
  }
  return patches;
}

/** A copy of a record has another time and number. */
export const recordKey = (line: string): string =>
  line.slice(Math.max(0, line.indexOf('"payload"')));
