import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { jsonLines } from '../../conversation/draft.ts';
import { isFolder, makeFolder, parseJson, saveFile } from '../../system/files.ts';
import { claudeHome, isWithin } from '../../system/paths.ts';
import type { Start } from '../agent.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { seedPath } from '../seeds.ts';
import { FILED_SEED, projectFolder, transcriptPath } from './files.ts';
import { plansFolder } from './requirements.ts';
import { resumablePath } from './seed.ts';

const filedId = (id: string): string => FILED_SEED + id.slice(FILED_SEED.length);
const filedPath = (id: string, cwd: string): string =>
  join(projectFolder(cwd), `${filedId(id)}.jsonl`);

export const filedSeedOf = (id: string, cwd: string): string | undefined =>
  existsSync(filedPath(id, cwd)) ? filedId(id) : undefined;

/**
 * A client that resumes a file by its path leaves its /rewind checkpoints behind, and no fork of
 * its own brings the plan or the tasks. Each is put where the fork will look for it.
 */
export async function beforeStart({ id, name, cwd }: Start): Promise<void> {
  if (resumablePath(id, cwd)) return;
  // A client that ended before any prompt may leave a file of notices, and then refuses its id.
  const notices = transcriptPath(id, cwd);
  if (notices) renameSync(notices, `${notices}.unused`);
  if (!existsSync(seedPath(id))) return;
  const { sessionId: parent, slug, cwd: held } = lastRecordOf(seedPath(id));
  if (!parent || parent === id) return;
  const kept = (folder: string, owner: string): string =>
    join(claudeHome(), folder, basename(owner));
  const copy = (folder: string): void => {
    if (isFolder(kept(folder, parent)))
      cpSync(kept(folder, parent), kept(folder, id), {
        recursive: true,
        force: false,
        mode: constants.COPYFILE_FICLONE,
      });
  };
  copy('tasks');
  // The checkpoints are of the parent's files, which a fork elsewhere must not write.
  const sharesFiles = held !== undefined && isWithin(cwd, held);
  const plan = slug && join(plansFolder(cwd), `${basename(slug)}.md`);

  if (plan && existsSync(plan)) {
    // A plan is found by the name in the records, and the client gives a fork a random one.
    const own = `${slug}-${id.slice(0, 8)}`;
    saveFile(join(dirname(plan), `${own}.md`), readFileSync(plan));
    if (sharesFiles) copy('file-history');
    const lines = readFileSync(seedPath(id), 'latin1')
      .split('\n')
      .filter((line) => sharesFiles || !line.startsWith('{"type":"file-history'));
    const records = lines
      .join('\n')
      .replaceAll(`"sessionId":"${parent}"`, `"sessionId":"${id}"`)
      .replaceAll(slug, own);
    const title = name
      ? jsonLines([{ type: 'custom-title', customTitle: name, sessionId: id }])
      : '';
    saveFile(
      join(projectFolder(cwd), `${id}.jsonl`),
      Buffer.concat([Buffer.from(records.replace(/\n?$/, '\n'), 'latin1'), Buffer.from(title)]),
    );
  } else if (sharesFiles && hasCheckpoints(seedPath(id), kept('file-history', parent))) {
    makeFolder(projectFolder(cwd));
    copyFileSync(seedPath(id), filedPath(id, cwd), constants.COPYFILE_FICLONE);
  }
}

export function afterStart(id: string): void {
  const filed = transcriptPath(filedId(id));
  if (filed) rmSync(filed, { force: true });
}

/** A file that was only ever added has no backup, just a record. */
function hasCheckpoints(seed: string, backups: string): boolean {
  if (isFolder(backups)) return true;
  for (const line of linesFromEnd(seed, 500_000))
    if (line.startsWith('{"type":"file-history-delta"')) return true;
  return false;
}

function lastRecordOf(path: string): { sessionId?: string; slug?: string; cwd?: string } {
  for (const line of linesFromEnd(path)) {
    const record =
      line.includes('"uuid":"') && parseJson<{ uuid?: string; sessionId?: string }>(line);
    if (record && record.uuid) return record;
  }
  return {};
}
