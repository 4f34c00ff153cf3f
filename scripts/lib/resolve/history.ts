import type { Thread } from '../agents/agent.ts';
import { readHeader } from '../agents/read.ts';
import { FRONT_END } from '../agents/registry.ts';
import type { Transcript } from '../conversation/model.ts';
import type { Source } from '../live/source.ts';
import { ForkmuxError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { type Match, unlistedFile } from './ids.ts';

/** A match with its history. A node outlives its transcript, which may then be in the archive. */
export async function sourceOfMatch(match: Match): Promise<Source> {
  const { id, source, files = [], thread } = match;
  if (source?.transcript || source?.live) return { ...source, thread };
  if (source)
    return {
      ...source,
      thread,
      transcript: files[0] ?? (await storedConversation(id))?.transcript,
    };
  if (isOnlyThread(match)) throw withoutTranscript(thread!);
  if (files.length > 1) {
    const lines = files.map(({ path }) => `  ${shortPath(path)}`);
    throw new ForkmuxError(
      'ambiguous_id',
      [`${files.length} files hold ${id}. Give the path of one:`, ...lines].join('\n'),
    );
  }

  const [own] = files;
  const header = own && (await readHeader(own));
  // Its file may have been emptied.
  const stored = header?.createdAt ? undefined : await storedConversation(id);
  const { transcript, cwd } = stored ?? { transcript: own!, cwd: header?.cwd ?? '' };
  return { provider: transcript.provider, id, cwd, transcript, thread };
}

export const isOnlyThread = ({ thread, source, files, unlisted }: Match): boolean =>
  Boolean(thread && !source && !files?.length && !unlisted);

/** The history of a conversation that its agent no longer has, or never had. */
export async function storedConversation(
  id: string,
): Promise<{ transcript: Transcript; cwd: string } | undefined> {
  const file = await unlistedFile(id);
  return file && (await import('../archive/for-fork.ts')).transcriptToFork(file);
}

function withoutTranscript({ id, driver, provider, nativeId }: Thread): ForkmuxError {
  const cause = !nativeId
    ? 'has not started an agent yet'
    : provider
      ? `names the ${provider} conversation ${nativeId}, which has no transcript here`
      : `runs on ${driver}, which forkmux does not know`;
  return new ForkmuxError(
    'unreadable',
    `The ${FRONT_END.title} thread ${id} ${cause}. forkmux history and forkmux attach can still read its messages.`,
  );
}
