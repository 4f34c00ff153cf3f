import { basename } from 'node:path';
import type { Argument, CommandSpec, Completion, Option } from './command.ts';
import { JSON_OPTION } from './parse.ts';

export interface Suggestion {
  word: string;
  description?: string;
}

export type NameKind = Exclude<Completion, 'folder' | 'file'>;

type Named = CommandSpec & { name: string; slashes?: string[] };

const HELP_OPTION: Option = { flags: '--help', description: 'explain the command' };

/** What may follow on a command line, whose last word is the one being typed. */
export async function suggest(
  catalog: Named[],
  [program = 'forkmux', ...words]: string[],
  names: (kind: NameKind) => Promise<Suggestion[]>,
): Promise<Suggestion[] | 'folder' | 'file'> {
  const typed = words.pop() ?? '';
  const matching = (all: Suggestion[]): Suggestion[] =>
    all.filter(({ word }) => word.startsWith(typed));
  const name = basename(program) === 'forkmux' ? words.shift() : basename(program);
  if (name === undefined || (name === 'help' && words.length === 0)) {
    return matching(
      catalog.flatMap(({ name, aliases = [], summary }) =>
        [name, ...aliases].map((word) => ({ word, description: summary })),
      ),
    );
  }
  const command = catalog.find((entry) =>
    [entry.name, ...(entry.slashes ?? []), ...(entry.aliases ?? [])].includes(name),
  );
  if (!command) return [];

  const options = [...(command.options ?? []), JSON_OPTION, HELP_OPTION];
  const takingValue = (word = ''): Option | undefined =>
    options.find(({ flags }) => flags.includes('<') && flags.split(/[ ,]+/).includes(word));
  const joined = /^(--[\w-]+)=/.exec(typed);
  const option = takingValue(joined?.[1] ?? words.at(-1));
  if (!option && typed.startsWith('-')) {
    return matching(
      options.map(({ flags, description }) => ({ word: /--[\w-]+/.exec(flags)![0], description })),
    );
  }

  const given = words.filter((word, at) => !word.startsWith('-') && !takingValue(words[at - 1]));
  const { choices, complete } = option ?? argumentAt(command, given.length) ?? {};
  if (complete === 'folder' || complete === 'file') return complete;
  const values = complete ? await names(complete) : (choices ?? []).map((word) => ({ word }));
  return matching(values.map((value) => ({ ...value, word: (joined?.[0] ?? '') + value.word })));
}

function argumentAt({ arguments: all = [] }: Named, at: number): Argument | undefined {
  return all[at] ?? all.find(({ usage }) => usage.includes('...'));
}
