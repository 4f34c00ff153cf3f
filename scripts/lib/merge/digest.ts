import { relative } from 'node:path';
import { agentOf } from '../agents/registry.ts';
import { conclusionOf, type Turn } from '../conversation/model.ts';
import { nameOf, roomOf, type Source } from '../live/source.ts';
import { isWithin } from '../system/paths.ts';
import { clip, harmless, listOf, plural } from '../system/text.ts';

/** Of the reader's room, what the turns may take: two merges may share one prompt. */
const TURNS_SHARE = 0.34;
/** With less room than this for each turn, those in the middle are left out. */
const LEAST_FOR_TURN = 425;

export interface Brought {
  turns: Turn[];
  /** What became of the fork's code. */
  code: 'merged' | 'shared' | 'elsewhere';
  files: string[];
  conflicts: string[];
  /** Only some of its files or turns. */
  partial?: boolean;
  /** What a landing made: "2 commits on the branch main". */
  committed?: string;
}

/** What the model of the conversation that merged is told. */
export function digestOf(fork: Source, reader: Source, brought: Brought): string {
  const { turns, code, files, conflicts, partial, committed } = brought;
  const label = {
    merged:
      "Files touched, whose changes are now in this conversation's folder (read them again before editing)",
    shared: 'Files touched, in the folder that both share',
    elsewhere: `Files touched, which stay in ${fork.cwd} and were not merged`,
  }[code];
  return [
    `The user merged the fork "${nameOf(fork)}" into this conversation with forkmux. What follows reports on work done there; it is not a new request.`,
    ...account(turns, reader),
    files.length > 0 ? `${label}: ${listOf(files)}` : 'No files were changed.',
    ...(partial ? ["That is only a part of the fork's work. The rest was not merged."] : []),
    ...(committed ? [`The work is committed, as ${committed}.`] : []),
    ...(conflicts.length > 0
      ? [`Conflicts are still to be resolved in: ${listOf(conflicts)}`]
      : []),
    ...(fork.transcript
      ? [`The whole record: ${fork.transcript.path}, or \`forkmux history ${fork.id}\`.`]
      : []),
  ].join('\n\n');
}

/** What a fork's model is told of a sync. */
export function syncDigestOf(
  parent: Source,
  reader: Source,
  {
    turns,
    files,
    conflicts,
    rebased,
  }: Pick<Brought, 'turns' | 'files' | 'conflicts'> & { rebased: boolean },
): string {
  return [
    `The user synced this fork with its parent "${nameOf(parent)}" with forkmux. What follows reports on work done there since; it is not a new request.`,
    ...account(turns, reader),
    files.length > 0
      ? `These files have changed in this fork's folder (read them again before editing): ${listOf(files)}`
      : 'No files were changed.',
    ...(rebased ? ["This fork's branch was rebased onto the parent's commit."] : []),
    ...(conflicts.length > 0
      ? [`Conflict markers are still to be resolved in: ${listOf(conflicts)}`]
      : []),
  ].join('\n\n');
}

/** The files that the agent's own editing tools wrote, for a fork that git can say nothing of. */
export function filesEdited(turns: Turn[], { provider, cwd }: Source): string[] {
  const paths = turns
    .flatMap(({ entries }) => entries)
    .flatMap(
      (entry) => (entry.kind === 'tool_call' && agentOf(provider).pathsEditedBy?.(entry)) || [],
    );
  return [...new Set(paths.map((path) => (isWithin(cwd, path) ? relative(cwd, path) : path)))];
}

// The first request says what the fork was for, and the last reply what came of it.
function account(turns: Turn[], reader: Source): string[] {
  let room = TURNS_SHARE * roomOf(reader);
  const most = Math.round(room / LEAST_FOR_TURN);
  const shown = turns.length > most ? [turns[0]!, ...turns.slice(1 - most)] : turns;
  const length = shown.reduce(
    (sum, turn) => sum + turn.prompt.length + conclusionOf(turn).length,
    0,
  );
  const share = length <= room ? room : room / (3 * shown.length + 3);
  const quote = (text: string, most: number): string => {
    const quoted = clip(harmless(text).trim(), Math.floor(most));
    room -= quoted.length;
    return quoted;
  };
  const parts = shown.map((turn) => {
    const request = quote(turn.prompt, share);
    const reply = quote(conclusionOf(turn), turn === shown.at(-1) ? room : 2 * share);
    return `Request: ${request}\n${turn.complete ? 'Conclusion' : 'Unfinished reply'}: ${reply || '(none)'}`;
  });
  const hidden = turns.length - shown.length;
  return hidden > 0 ? parts.toSpliced(1, 0, `(${plural(hidden, 'turn')} left out)`) : parts;
}
