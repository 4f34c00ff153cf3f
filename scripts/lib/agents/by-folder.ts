import type { Header } from '../conversation/model.ts';
import { messageOf } from '../system/errors.ts';
import { warn } from '../system/output.ts';
import { isWithin } from '../system/paths.ts';
import { readConversation, readHeader } from './read.ts';
import { agentOf, AGENTS } from './registry.ts';

/** The conversations held in these folders and, with `below`, in those under them. None need exist. */
export async function conversationsIn(
  given: string | string[],
  below = false,
): Promise<(Header & { cwd: string })[]> {
  const folders = [given].flat();
  const found = [];
  for (const { filing, transcripts } of Object.values(AGENTS)) {
    // A client that files them in any other way has to have each one opened.
    const all = filing
      ? folders.flatMap((folder) => filing.transcriptsUnder(folder))
      : transcripts();
    for (const transcript of new Map(all.map((each) => [each.path, each])).values()) {
      const own = folders.find((folder) => filing?.isFiledUnder(transcript, folder));
      if (filing && !own && !below) continue;
      const header = await readHeader(transcript).catch((error: unknown) => warn(messageOf(error)));
      if (!header || header.subagentOf) continue;
      const cwd = (filing ? await filedUnder(header) : header.cwd) ?? own ?? '';
      if (folders.some((folder) => (below ? isWithin(folder, cwd) : cwd === folder)))
        found.push({ ...header, cwd });
    }
  }
  return found;
}

/**
 * The folder that a conversation is filed under, if its records name it. A fork's first records
 * name its parent's, and `my_app` may be filed with `my-app`.
 */
export async function filedUnder(header: Header): Promise<string | undefined> {
  const { filing } = agentOf(header.provider);
  if (!filing) return undefined;
  const fits = (cwd: string | undefined): string | undefined =>
    cwd && filing.isFiledUnder(header, cwd) ? cwd : undefined;
  return fits(header.cwd) ?? fits((await readConversation(header, { withoutResults: true })).cwd);
}
