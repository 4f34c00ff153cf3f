/**
 * The one way in which forkmux changes a user's files. A journal names every edit, whose old content
 * the shadow already has, and its name says how far the write got:
 *
 *   planned   new content is being written beside the files, none of which has changed
 *   begun     it is taking their places
 *   written   all are in place, and only our own records are left
 *
 * Whoever next takes the lock rolls back the first two, and finishes the third.
 */
import { existsSync, renameSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import { codeOf, ForkmuxError, messageOf } from '../../system/errors.ts';
import { isFolder, namesIn } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { warn } from '../../system/output.ts';
import { dataPath } from '../../system/paths.ts';
import { type Format, Store } from '../../system/store.ts';
import { listOf } from '../../system/text.ts';
import { repositoryKey } from '../repository.ts';
import { reversed } from '../shadow/edits.ts';
import { notesOf } from '../shadow/files.ts';
import { diskAt } from './disk.ts';
import { applyEffects, dropEffects, EFFECTS, type Effects } from './effects.ts';
import type { FilePlan } from './plan.ts';
import { prepare, removeDrafts, removeEmptied, type Replacement, withDrafts } from './replace.ts';

export interface Write extends Effects {
  /** For people: `the merge of "try-go"`. */
  what: string;
  plan?: FilePlan;
  /** The folder that the conversation is in. */
  cwd?: string;
  /** For a change that is one rename, made once the journal is saved. */
  begin?(): void;
}

export type Writer = (write: Write) => Promise<void>;

interface Journal {
  what: string;
  files?: Replacement;
  effects: Effects;
}

const STAGES = ['planned', 'begun', 'written'] as const;
type Stage = (typeof STAGES)[number];

/**
 * Runs `work` while no other forkmux changes that repository's folders, once what an earlier one left
 * half done is settled. Outside git, a conversation's id stands for the repository.
 */
export const withWriter = <T>(
  repository: string,
  work: (write: Writer) => Promise<T>,
  { dryRun = false } = {},
): Promise<T> => withWriterOf(repositoryKey(repository), work, dryRun);

export function withWriterOf<T>(
  key: string,
  work: (write: Writer) => Promise<T>,
  dryRun = false,
): Promise<T> {
  return withLock(dataPath('locks', key), async () => {
    const stage = stageOf(key);
    if (stage && !dryRun) warn(await settle(key, stage));
    else if (stage)
      warn(
        `This does not allow for ${journalAt(key, stage).read().what}, which was cut short. forkmux gc settles it.`,
      );
    return work((given) => write(key, given));
  });
}

/** Whether a write is under way there, or was cut short. */
export const isUnsettled = (repository: string): boolean =>
  Boolean(stageOf(repositoryKey(repository)));

/** Every journal that is there. */
export const journalStores = (): Store<Journal>[] =>
  namesIn(dataPath('journals'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => new Store(dataPath('journals', name), FORMAT));

export async function settleAll(dryRun?: boolean): Promise<void> {
  for (const key of new Set(namesIn(dataPath('journals')).map((name) => name.split('.')[0]!)))
    await withWriterOf(key, async () => {}, dryRun);
}

async function write(key: string, { what, plan, cwd, begin, ...effects }: Write): Promise<void> {
  const files = plan?.edits.length ? replacementOf(plan, cwd) : undefined;
  let stage: Stage = files ? 'planned' : 'written';
  const reach = (next: Stage): void => {
    renameSync(journalAt(key, stage).path, journalAt(key, next).path);
    stage = next;
  };
  try {
    journalAt(key, stage).save({ what, files, effects });
    begin?.();
    if (files) {
      const replace = await prepare(files);
      reach('begun');
      replace();
      reach('written');
    }
  } catch (error) {
    await rollBack(key, stage, { what, files, effects }).catch((cause: unknown) => {
      if (stage === 'begun')
        throw cutShort(
          `Only some files have ${what}, and the next merge, rewind or gc takes it back`,
          cause,
        );
    });
    throw error;
  }
  await finish(key, effects).catch((cause: unknown) => {
    throw cutShort(
      `The files have ${what}, but our records do not, until the next merge, rewind or gc`,
      cause,
    );
  });
}

function replacementOf(
  { target: { root, common }, now, result, edits }: FilePlan,
  cwd?: string,
): Replacement {
  const modes = [...notesOf(result).modes, ...notesOf(now).modes];
  const folders = modes.filter(([path]) => path.endsWith('/'));
  return { root, common, edits: withDrafts(root, edits), folders, cwd };
}

/** Gives what to tell the user. */
async function settle(key: string, stage: Stage): Promise<string> {
  const journal = journalAt(key, stage).read();
  const { what, files, effects } = journal;
  const disk = files && diskAt(files.root, files.edits);
  if (stage === 'begun' && files!.edits.every(({ path, after }) => disk!.holds(path, after))) {
    renameSync(journalAt(key, stage).path, journalAt(key, 'written').path);
  } else if (stage !== 'written') {
    const edited = await rollBack(key, stage, journal);
    const kept =
      edited.length > 0
        ? ` These have been edited since, and stay as they are: ${listOf(edited)}`
        : '';
    return `Took back ${what}, which had been cut short.${kept}`;
  }
  await finish(key, effects);
  return `Finished ${what}, which had been cut short.`;
}

async function finish(key: string, effects: Effects): Promise<void> {
  await applyEffects(effects);
  rmSync(journalAt(key, 'written').path);
}

/** Gives the paths that hold neither the old content nor the new. */
async function rollBack(key: string, stage: Stage, { files, effects }: Journal): Promise<string[]> {
  let edited: string[] = [];
  if (files) removeDrafts(files);
  if (files && stage === 'begun' && isFolder(files.root)) {
    const all = files.edits.map((edit) => ({ ...reversed(edit), draft: edit.draft }));
    const { holds } = diskAt(files.root, []);
    const made = all.filter(({ path, before }) => holds(path, before));
    const disk = diskAt(files.root, made);
    const edits = new Set(made.filter(({ path, before }) => before || !disk.obstacleTo(path)));
    edited = all
      .filter((edit) => !edits.has(edit) && !disk.holds(edit.path, edit.after))
      .map(({ path }) => path);
    const replace = await prepare({ ...files, edits: [...edits] });
    replace();
    removeEmptied(
      files,
      all.filter(({ after }) => !after),
    );
  }
  dropEffects(effects);
  rmSync(journalAt(key, stage).path, { force: true });
  return edited;
}

const cutShort = (state: string, cause: unknown): ForkmuxError =>
  new ForkmuxError(codeOf(cause) ?? 'failed', `${state}. The cause: ${messageOf(cause)}`, {
    cause,
  });

const journalAt = (key: string, stage: Stage): Store<Journal> =>
  new Store(dataPath('journals', `${key}.${stage}.json`), FORMAT);

const stageOf = (key: string): Stage | undefined =>
  STAGES.find((stage) => existsSync(journalAt(key, stage).path));

const text = v.string();
const BLOB = v.optional(v.object({ id: text, mode: v.number() }));

const FORMAT: Format<Journal> = {
  migrations: [],
  schema: v.object({
    what: text,
    files: v.optional(
      v.object({
        ...{ root: text, common: text, cwd: v.optional(text) },
        edits: v.array(v.object({ path: text, draft: text, before: BLOB, after: BLOB })),
        folders: v.array(v.tuple([text, v.number()])),
      }),
    ),
    effects: EFFECTS,
  }),
  damaged: 'damaged_file',
};
