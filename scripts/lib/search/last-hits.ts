import { rmSync } from 'node:fs';
import type { Caller } from '../conversation/caller.ts';
import { bestEffort, ForkmuxError, messageOf } from '../system/errors.ts';
import { parseJson, readText, replaceFile } from '../system/files.ts';
import { warn } from '../system/output.ts';
import { cachePath } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import type { Hit } from './query/rank.ts';

/** The start of an id has at least four characters. */
export const isHitNumber = (ref: string): boolean => /^\d{1,3}$/.test(ref);

const KEPT = 20;

export interface Remembered
  extends
    Pick<Hit, 'id' | 'provider' | 'cwd' | 'title'>,
    Partial<Pick<Hit, 'turn' | 'matching_turns' | 'snippet' | 'highlights'>> {
  /** For a hit of `why`: it opens at its turn, and in this folder if its own is gone. */
  author?: { folder: string };
}
type Lists = { asker: string; hits: Remembered[] }[];

const listsPath = (): string => cachePath('hits-v1.json');

/** Number `n`, from 1, of the list that this caller was last shown, or else that anyone was. */
export function lastHit(n: number, caller?: Caller): Remembered {
  const lists = readLists();
  const { hits } = lists.find(({ asker }) => asker === askerOf(caller)) ?? lists[0] ?? {};
  const hit = hits?.[n - 1];
  if (hit) return hit;
  const cause = hits
    ? `the last search had ${plural(hits.length, 'hit')}`
    : 'there has been no search';
  throw new ForkmuxError(
    'unknown_hit',
    `There is no hit ${n}: ${cause}. Run forkmux search, or give an id.`,
  );
}

/** The hit that a word stood for, given the conversation that it was resolved to. */
export function hitBehind(
  ref: string,
  id: string | undefined,
  caller: Caller,
): Remembered | undefined {
  const hit = isHitNumber(ref) ? bestEffort(() => lastHit(Number(ref), caller)) : undefined;
  return hit?.id === id ? hit : undefined;
}

export function rememberHits(shown: Remembered[], caller?: Caller): void {
  const asker = askerOf(caller);
  const hits = shown.map((hit) => {
    const { id, provider, cwd, title, turn, matching_turns, snippet, highlights, author } = hit;
    return { id, provider, cwd, title, turn, matching_turns, snippet, highlights, author };
  });
  const lists = [{ asker, hits }, ...readLists().filter((list) => list.asker !== asker)];
  try {
    replaceFile(listsPath(), JSON.stringify(lists.slice(0, KEPT)));
  } catch (error) {
    warn(
      `These hits could not be saved, so give forkmux to an id, not a number: ${messageOf(error)}`,
    );
    // A number must not lead to a hit of an earlier search.
    bestEffort(clearHits);
  }
}

export const clearHits = (): void => rmSync(listsPath(), { force: true });

const askerOf = (caller?: Caller): string => caller?.conversation?.id ?? caller?.pane ?? '';

function readLists(): Lists {
  const lists = parseJson<Lists>(readText(listsPath()));
  return Array.isArray(lists) ? lists.filter((list) => Array.isArray(list?.hits)) : [];
}
