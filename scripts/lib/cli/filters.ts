import { PROVIDERS } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import type { Filter } from '../search/query/scope.ts';
import type { Listed } from '../search/store/rows.ts';
import { UsageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { Style } from '../ui/style.ts';
import type { Choice, Option } from './command.ts';

const HOURS: Record<string, number> = { h: 1, d: 24, w: 7 * 24, mo: 30 * 24, y: 365 * 24 };

/** The options of the commands that look through past conversations. */
export const FILTER_OPTIONS: Option[] = [
  {
    flags: '-p, --project <folder>',
    description: "only this project: its folder or the folder's name",
    complete: 'folder',
  },
  {
    flags: '--since <when>',
    description: 'only those used since then: 12h, 3d, 2w, 6mo or 2025-01-31',
  },
  { flags: '--agent <agent>', description: "only this agent's", choices: PROVIDERS },
];

export interface FilterInput {
  project?: string;
  since?: string;
  agent?: Provider;
}

export function filterOf({ project, since, agent }: FilterInput, cwd: string): Filter {
  return { project, agent, cwd, since: since === undefined ? undefined : timeOf(since) };
}

function timeOf(typed: string): number {
  const text = typed.trim();
  const [, count, unit] =
    /^(\d+(?:\.\d+)?) ?(h|d|w|mo|y)(?:(?:our|ay|eek|nth|ear)s?)?(?: ago)?$/i.exec(text) ?? [];
  if (unit) return Date.now() - Number(count) * HOURS[unit.toLowerCase()]! * 3_600_000;

  const [, day, clock] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d.*))?$/.exec(text) ?? [];
  // A bare date starts at the user's midnight. Date.parse would take February 30 for March 2.
  const time = Date.parse(`${day}T${clock ?? '00:00'}`);
  if (!Number.isNaN(time) && new Date(day!).toJSON().startsWith(day!)) return time;
  throw new UsageError(
    `--since cannot be "${oneLine(typed)}". Give an age such as 12h, 3d, 2w or 6mo, or a date such as 2025-01-31.`,
  );
}

/** What can be done with each hit, for the mod's buttons. */
export const hitChoices = (hits: Listed[], style: Style): Choice[] =>
  hits.map(({ title }, at) => ({
    label: `${style.cyan(`${at + 1}.`)} ${oneLine(title)}`,
    actions: {
      fork: `fork-to ${at + 1}`,
      attach: `fork-attach ${at + 1}`,
      read: `fork-read ${at + 1}`,
    },
  }));
