import { renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { archivePolicy, historyFolders } from '../../archive/history-files.ts';
import { notesStore } from '../../archive/notes.ts';
import type { Config } from '../../config/schema.ts';
import { readText } from '../../system/files.ts';
import { dataPath } from '../../system/paths.ts';
import { isUnchangedSince } from '../../system/programs.ts';
import { type Index, indexFolder } from './database.ts';

/** Some file systems keep times no finer than this. */
export const SETTLED_MS = 2000;
/** Below this many conversations, listing them all is as quick as starting a program. */
const MANY = 100;

const markPath = (): string => join(indexFolder(), 'up-to-date');

/** Whether the index is surely up to date. Any doubt or failure gives false. */
export async function isUnchanged(index: Index, config: Config): Promise<boolean> {
  try {
    const count = countIn(index);
    const isMarked = count >= MANY && readText(markPath()) === `${count} ${circumstances(config)}`;
    return isMarked && (await isUnchangedSince(markPath(), historyFolders(config)));
  } catch {
    return false;
  }
}

/** Call it before listing the files. It gives the function to call once all of them are in. */
export function startMark(index: Index, config: Config): () => void {
  const time = new Date(Date.now() - SETTLED_MS);
  const before = circumstances(config);
  return () => {
    try {
      const draft = `${markPath()}.${process.pid}`;
      writeFileSync(draft, `${countIn(index)} ${before}`, { mode: 0o600 });
      utimesSync(draft, time, time);
      renameSync(draft, markPath());
    } catch {
      // Without a mark, the next query lists the files.
    }
  };
}

const countIn = (index: Index): number => index.value('SELECT count(*) FROM conversations')!;

/** All but the files' own times that says what the index should hold. */
function circumstances(config: Config): string {
  return JSON.stringify([
    historyFolders(config),
    [notesStore().path, dataPath('archive')].map((path) => [
      path,
      statSync(path, { throwIfNoEntry: false })?.ctimeMs,
    ]),
    archivePolicy(config),
  ]);
}
