import type { Thread } from '../agents/agent.ts';
import { listTranscripts } from '../agents/read.ts';
import { FRONT_END } from '../agents/registry.ts';
import type { HistoryFile } from '../archive/history-files.ts';
import type { Transcript } from '../conversation/model.ts';
import type { LiveTree } from '../live/live-tree.ts';
import { knownSource, type Source } from '../live/source.ts';
import { ForkmuxError, messageOf } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { shortPath, userPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';

/** A shorter word is too likely a fork's name or a hit's number to be taken for an id's start. */
const SHORTEST_PREFIX = 4;
const LISTED = 8;

/** One conversation, and the places that know of it. */
export interface Match {
  id: string;
  /** If it is in the tree or open. */
  source?: Source;
  /** Its agent's files of it, which can be several. Absent where they were not looked for. */
  files?: Transcript[];
  /** A file of it that its agent does not list. */
  unlisted?: HistoryFile;
  /** The front end's thread whose id was given. */
  thread?: Thread;
}

/**
 * The conversation with this path, id or start of an id. A start counts only if it fits one
 * conversation among all that there are: in the tree, open, on disk, in a front end or archived.
 */
export async function lookUpId(typed: string, liveTree: LiveTree): Promise<Match | undefined> {
  const wanted = typed.trim().toLowerCase();
  const isExact = (id: string): boolean => id.toLowerCase() === wanted;
  const fits = (id: string): boolean =>
    wanted.length < SHORTEST_PREFIX ? isExact(id) : id.toLowerCase().startsWith(wanted);

  const transcripts = readableTranscripts();
  const path = userPath(typed.trim());
  const atPath = transcripts.find((transcript) => transcript.path === path);
  if (atPath) {
    const source = knownSource(liveTree, atPath.id);
    return { id: atPath.id, source: source && { ...source, transcript: atPath }, files: [atPath] };
  }

  const listed = [...liveTree.tree.values(), ...liveTree.running, ...transcripts].filter(({ id }) =>
    fits(id),
  );
  const threads = await FRONT_END.threads(wanted).catch((error: unknown) => {
    if (listed.length > 0) return [];
    throw error;
  });
  const candidates: Match[] = [
    ...listed.map(({ id }) => ({ id })),
    ...threads
      .filter(({ id }) => fits(id))
      .map((thread) => ({ id: thread.nativeId ?? thread.id, thread })),
  ];
  const isNamed = ({ id, thread }: Match): boolean => isExact(thread?.id ?? id);
  if (!candidates.some(isNamed)) {
    const { unlistedFiles } = await import('../search/find-file.ts');
    candidates.unshift(
      ...unlistedFiles()
        .filter(({ id }) => fits(id))
        .map(({ id }) => ({ id })),
    );
  }

  // A thread and its agent's conversation are one.
  const best = candidates.some(isNamed) ? candidates.filter(isNamed) : candidates;
  const matches = [...new Map(best.map((match) => [match.id, match])).values()];
  if (matches.length > 1) throw ambiguous(typed, matches, liveTree, transcripts);
  const [match] = matches;
  if (!match) return undefined;
  const files = transcripts.filter(({ id }) => id === match.id);
  return {
    ...match,
    source: knownSource(liveTree, match.id),
    // A folder may be a link to another.
    files: [...new Map(files.map((file) => [realPath(file.path), file])).values()],
    unlisted: files.length > 0 ? undefined : await unlistedFile(match.id),
  };
}

export async function unlistedFile(id: string): Promise<HistoryFile | undefined> {
  const { unlistedFiles } = await import('../search/find-file.ts');
  return unlistedFiles().find((file) => file.id === id);
}

function readableTranscripts(): Transcript[] {
  try {
    return listTranscripts().map(({ provider, id, path }) => ({ provider, id, path }));
  } catch (cause) {
    const message = `Cannot list the conversations: ${messageOf(cause)}. Check that folder's permissions.`;
    throw new ForkmuxError('unreadable', message, { cause });
  }
}

/** Programs know several forks as `ambiguous`, and any other mix as `ambiguous_id`. */
function ambiguous(
  typed: string,
  matches: Match[],
  { tree }: LiveTree,
  transcripts: Transcript[],
): ForkmuxError {
  const lines = matches.slice(0, LISTED).map(({ id, thread }) => {
    const path = transcripts.find((transcript) => transcript.id === id)?.path;
    const known = thread ? FRONT_END.title : (tree.get(id)?.name ?? shortPath(path ?? ''));
    return `  ${thread?.id ?? id}  ${known}`.trimEnd();
  });
  if (matches.length > LISTED) lines.push(`  and ${matches.length - LISTED} more`);
  return new ForkmuxError(
    matches.filter(({ id, thread }) => !thread && tree.has(id)).length > 1
      ? 'ambiguous'
      : 'ambiguous_id',
    `"${oneLine(typed)}" fits ${matches.length} conversations. Give more of the id:\n${lines.join('\n')}`,
  );
}
