import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, namesIn, readText, sizeOf, unlessMissing } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';

const inboxOf = (id: string): string => dataPath('inbox', encodeURIComponent(id));

/** Leaves text for a conversation's model, which gets it once, with its next prompt. */
export function post(id: string, text: string): { letter: string; withdraw(): boolean } {
  const letter = draft(id, text);
  sendDraft(id, letter);
  return { letter, withdraw: () => withdraw(id, letter) };
}

/** Writes a letter that waits for `send`, so that its name can be recorded first. */
export function draft(id: string, text: string): string {
  const letter = `${Date.now()}-${String(process.hrtime.bigint()).padStart(20, '0')}.txt`;
  const path = join(makeFolder(inboxOf(id)), `${letter}.draft`);
  try {
    writeFileSync(path, text, { mode: 0o600 });
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
  return letter;
}

export const isDraft = (id: string, letter: string): boolean =>
  existsSync(join(inboxOf(id), `${letter}.draft`));

export function sendDraft(id: string, letter: string): void {
  renameSync(join(inboxOf(id), `${letter}.draft`), join(inboxOf(id), letter));
}

export const dropDraft = (id: string, letter: string): void =>
  rmSync(join(inboxOf(id), `${letter}.draft`), { force: true });

/** Whether a letter has been sent, and the model has not had it. */
export const isWaiting = (id: string, letter: string): boolean =>
  existsSync(join(inboxOf(id), letter));

/** Takes a letter back. False if the model has had it. */
export function withdraw(id: string, letter: string): boolean {
  return take(join(inboxOf(id), letter)) !== undefined;
}

/** Takes back every such letter, whichever conversation it waits for. */
export function withdrawAll(isUnwanted: (text: string) => boolean): void {
  const letters = namesIn(dataPath('inbox')).flatMap((name) => lettersIn(decodeURIComponent(name)));
  for (const path of letters) if (isUnwanted(readText(path) ?? '')) take(path);
}

/** The most that reaches a model whole with one prompt: through a hook or a command's output, and through the mod. */
export const HOOK_ROOM = 10_000;
export const MOD_ROOM = 100_000;

/** Empties a conversation's inbox, oldest first. Letters past `mostBytes` wait for the next time. */
export function collect(id: string, mostBytes = Infinity): string[] {
  let bytes = 0;
  return lettersIn(id)
    .filter((path, at) => (bytes += sizeOf(path)) <= mostBytes || at === 0)
    .flatMap((path) => take(path) ?? []);
}

export const waitingBytes = (id: string): number =>
  lettersIn(id).reduce((sum, path) => sum + sizeOf(path), 0);

function lettersIn(id: string): string[] {
  return namesIn(inboxOf(id))
    .filter((name) => name.endsWith('.txt'))
    .sort()
    .map((name) => join(inboxOf(id), name));
}

// Only one process can rename a file away, so only one gets its text.
function take(path: string): string | undefined {
  return unlessMissing(() => {
    renameSync(path, `${path}.taken`);
    const text = readFileSync(`${path}.taken`, 'utf8');
    rmSync(`${path}.taken`);
    return text;
  });
}

/** Whether text for a model holds a digest, an attachment or a comparison, which a fork must keep. */
export const isReport = (text: string): boolean =>
  /^(The user (merged the fork|picked the fork|synced this fork|put files back|undid the merge|attached another)|forkmux compared these)/m.test(
    text,
  );

/** What waits for a conversation, left where it is. */
export const waitingLetters = (id: string): string[] =>
  lettersIn(id).flatMap((path) => readText(path) ?? []);

/** Leaves text for the user of a conversation, who sees it once, with their next prompt. */
export const leaveNotice = (id: string, text: string): void => void post(`${id}.user`, text);

export const collectNotices = (id: string): string[] => collect(`${id}.user`);
