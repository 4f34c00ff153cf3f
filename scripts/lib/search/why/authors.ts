import { basename, extname } from 'node:path';
import { type Commit, filesChangedBy, SECOND } from '../../git/blame.ts';
import { isWithin } from '../../system/paths.ts';
import type { Appearances } from './appearances.ts';
import { type Fit, fitOf, replacementFit } from './match.ts';
import type { Deed, Records, StoredEdit } from './records.ts';
import { squeeze, TELLING, writtenBy } from './text.ts';
import type { Change, Line } from './version.ts';

/** How an author is known, best first. */
export const EVIDENCE = ['checkpoint', 'edit', 'shell', 'commit', 'rest-of-commit'] as const;
export type Evidence = (typeof EVIDENCE)[number];

export interface Author {
  deed: Deed;
  evidence: Evidence;
}

/** What all the questions about one repository share. */
export interface Inquiry {
  records: Records;
  appearances?: Appearances;
  root: string;
  project: string | undefined;
  /** Whether a project that is on disk is another than this one. */
  isForeign(project: string): Promise<boolean>;
  /** Each commit's lines by who wrote them, found once. */
  shares: Map<string, Promise<Share[]>>;
}

/** A conversation's part in a commit. */
interface Share {
  conversation: number;
  /** How many different lines of those that it added. */
  count: number;
  /** The same from 0 to 1. */
  part: number;
  /** Those of them that it wrote into the file that has them, each with its edit. */
  inPlace: { line: string; edit: Deed & Pick<StoredEdit, 'path' | 'project'> }[];
}

interface Candidate extends Fit {
  edit: StoredEdit;
  isInFile: boolean;
  /** It was made in this repository, and not just in one that may be this under an old name. */
  isHere: boolean;
}

/** So much agreement is no coincidence: in the very file, and in one that only may be it. */
const SURE = { inFile: 2 * TELLING, elsewhere: 10 * TELLING };
/** Whoever wrote this much of a commit was at work on it. */
const MUCH = 0.3;
const MOST_LINES = 500;

/** The author of each of these lines of a change that has one. */
export async function authorsOf(
  inquiry: Inquiry,
  change: Change,
  numbers: number[],
): Promise<Map<number, Author>> {
  const { lines } = change.version;
  // A blank line has nothing to match, and goes with its neighbours.
  const worded = new Map(numbers.map((number) => [number, wordedAround(lines, number)]));
  const asked = [...new Set([...worded.values()].flat())];
  const names = change.paths.map((path) => basename(path));
  const edits = inquiry.records.editsNamed(
    names,
    asked.map((number) => lines[number - 1]!.text),
  );
  const writers = new Map<number, Author | undefined>();
  for (const number of asked) {
    const writer = await writerOf(inquiry, change, edits, number);
    const seen = await inquiry.appearances?.runThatAdded(change, number);
    // Text from that very turn, or a later one, tells more: which call it was.
    const isBetter = seen && !(writer && writer.deed.at >= seen.since);
    writers.set(number, isBetter ? { deed: seen.run, evidence: 'checkpoint' } : writer);
  }

  const authors = new Map<number, Author>();
  let ofCommit: Promise<Author | undefined> | undefined;
  for (const [number, around] of worded) {
    const found = around.map((each) => writers.get(each));
    const agree = found.every((each) => each?.deed.conversation === found[0]?.deed.conversation);
    const author = (agree && found[0]) || (await (ofCommit ??= authorOfCommit(inquiry, change)));
    if (author) authors.set(number, author);
  }
  return authors;
}

/** The line itself, or else the nearest on each side that came with it and have words. */
function wordedAround(lines: Line[], number: number): number[] {
  const { text, block } = lines[number - 1] ?? {};
  if (text) return [number];
  const worded = block?.added.filter((each) => lines[each - 1]!.text) ?? [];
  return [worded.findLast((each) => each < number), worded.find((each) => each > number)].filter(
    (each) => each !== undefined,
  );
}

async function writerOf(
  inquiry: Inquiry,
  change: Change,
  named: StoredEdit[],
  number: number,
): Promise<Author | undefined> {
  const { records } = inquiry;
  const { version, paths } = change;
  const line = version.lines[number - 1]!;
  const isTelling = ({ text }: Line): boolean => text.length >= TELLING;
  const telling = (
    isTelling(line) ? [line] : version.lines.slice(Math.max(number - 5, 0), number + 4)
  ).filter(isTelling);
  const fits = (edit: StoredEdit): Fit | undefined => fitOf(edit, version, line);
  const ways: [() => StoredEdit[], typeof fits][] = [
    [() => named, fits],
    [
      () => records.replacementsNamed(paths.map((path) => basename(path))),
      (edit) => replacementFit(edit, line),
    ],
    // The file may have been renamed before it was committed, or the line moved to it.
    [
      () => records.editsAdding(telling.map(({ text }) => text)),
      (edit) => (extname(edit.path) === extname(paths[0]!) ? fits(edit) : undefined),
    ],
  ];
  for (const [editsOf, fit] of ways) {
    const candidates: Candidate[] = [];
    for (const edit of editsOf()) {
      const found = isBefore(edit, change.commit) && fit(edit);
      if (!found || (edit.project && (await inquiry.isForeign(edit.project)))) continue;
      candidates.push({
        ...found,
        edit,
        isInFile: isIn(edit, paths),
        isHere: edit.project === inquiry.project || isWithin(inquiry.root, edit.path),
      });
    }
    const edit = await bestOf(inquiry, change, candidates);
    if (edit) return { deed: edit, evidence: edit.tool };
  }
  return undefined;
}

const isBefore = ({ at }: Pick<Deed, 'at'>, commit: Commit | undefined): boolean =>
  !commit || at < commit.committedAt + SECOND;

/** Where the folder is gone, only the end of the path can be compared. */
const isIn = (
  { path, project, file }: Pick<StoredEdit, 'path' | 'project' | 'file'>,
  paths: string[],
): boolean =>
  path === '' || paths.some((each) => (project ? file === each : path.endsWith(`/${each}`)));

function isSure(
  { isInFile, isHere, span, isWhole, isRepeat }: Candidate,
  isCommitted: boolean,
): boolean {
  if (isRepeat) return false;
  if (span >= SURE.elsewhere) return true;
  return isInFile && ((isWhole && span > 3) || (span >= SURE.inFile && (isHere || !isCommitted)));
}

/** A doubtful fit counts only from a conversation that was at work on the commit. */
async function bestOf(
  inquiry: Inquiry,
  { commit }: Change,
  all: Candidate[],
): Promise<StoredEdit | undefined> {
  const sure = all.filter((each) => isSure(each, Boolean(commit)));
  const inFile = sure.filter(({ isInFile }) => isInFile);
  const [first, ...others] = lastInEachFile(inFile.length > 0 ? inFile : sure);
  if (all.length === 0 || (first && others.length === 0)) return first?.edit;

  const shares = commit ? await sharesOf(inquiry, commit) : [];
  const shareIn = ({ edit }: Candidate): Share | undefined =>
    shares.find(({ conversation }) => conversation === edit.conversation);
  const shareOf = (each: Candidate): number => shareIn(each)?.part ?? 0;
  function isBorneOut(each: Candidate): boolean {
    const { count = 0, inPlace = [] } = shareIn(each) ?? {};
    if (each.isInFile && !each.isRepeat && each.span >= SURE.inFile && inPlace.length > 2)
      return true;
    // One line does not bear itself out.
    const isMuch = shareOf(each) >= MUCH && (count > 1 || each.isHere);
    return isMuch && (each.isInFile || each.span >= TELLING);
  }
  const rivals = first ? [first, ...others] : lastInEachFile(all.filter(isBorneOut));
  return rivals.sort(
    (a, b) =>
      shareOf(b) - shareOf(a) ||
      Number(b.isInFile) - Number(a.isInFile) ||
      b.span - a.span ||
      b.edit.at - a.edit.at,
  )[0]?.edit;
}

/**
 * Of the edits to one file, the last that put the line there. One that agrees far less than another
 * wrote a like line elsewhere, and one that wrote the file blindly only repeated what was in it.
 */
function lastInEachFile(candidates: Candidate[]): Candidate[] {
  const longest = candidates.reduce((most, { span }) => Math.max(most, span), 0);
  const last = new Map<string, Candidate>();
  for (const each of candidates) {
    const { span, isWhole, edit } = each;
    if (span * 2 < longest && !isWhole && span < SURE.elsewhere) continue;
    if (!edit.blind || !last.has(edit.path)) last.set(edit.path, each);
  }
  return [...last.values()];
}

/** Who made the commit, or else who wrote much of the rest of it. */
async function authorOfCommit(
  inquiry: Inquiry,
  { commit, paths, version }: Change,
): Promise<Author | undefined> {
  if (!commit) return undefined;
  const { hash, authoredAt } = commit;
  // A squash on a forge adds the number of its pull request.
  const subject = squeeze(commit.subject.replace(/ \(#\d+\)$/, ''));
  const made = inquiry.records.commitsLike(hash, subject).filter((each) => isBefore(each, commit));
  const exact =
    made.find((each) => each.hash && hash.startsWith(each.hash)) ??
    made.findLast(({ at, until }) => at < authoredAt + SECOND && authoredAt <= until);
  if (exact) return { deed: exact, evidence: 'commit' };

  const shares = await sharesOf(inquiry, commit);
  const squashed = made.findLast(
    (each) =>
      subject.length >= SURE.inFile ||
      shares.some(({ conversation }) => conversation === each.conversation),
  );
  if (squashed) return { deed: squashed, evidence: 'commit' };
  // A file's boilerplate was written by all who ever worked on it.
  const [most] = shares
    .map(({ inPlace, count, part }) => {
      const own = inPlace.filter(({ line }) => !version.before.includes(line));
      return { edits: own.map(({ edit }) => edit), part: (part * own.length) / count };
    })
    .sort((a, b) => b.part - a.part);
  if (!most || most.part < MUCH) return undefined;
  const deed =
    most.edits.findLast(({ path }) => path.endsWith(`/${paths[0]}`)) ?? most.edits.at(-1)!;
  const isBorneOut = most.edits.length > 1 || deed.project === inquiry.project;
  return isBorneOut ? { deed, evidence: 'rest-of-commit' } : undefined;
}

function sharesOf(inquiry: Inquiry, commit: Commit): Promise<Share[]> {
  const { shares, root, records } = inquiry;
  async function find(): Promise<Share[]> {
    const all = (await filesChangedBy(root, { hash: commit.hash })).flatMap(({ path, lines }) =>
      [...new Set(writtenBy([lines]).added)]
        .filter(({ length }) => length >= TELLING)
        .map((text) => ({ path, text })),
    );
    const step = Math.ceil(all.length / MOST_LINES);
    const added = [
      ...new Map(all.filter((_, at) => at % step === 0).map((line) => [line.text, line])).values(),
    ];
    const found = new Map<number, Share>();
    for (const [at, writers] of records.writersOf(added.map(({ text }) => text)).entries()) {
      const earlier = writers.filter((edit) => isBefore(edit, commit));
      for (const conversation of new Set(earlier.map((edit) => edit.conversation))) {
        const share = found.get(conversation) ?? {
          conversation,
          count: 0,
          part: 0,
          inPlace: [],
        };
        found.set(conversation, share);
        share.part = ++share.count / added.length;
        const edit = earlier.findLast(
          (each) => each.conversation === conversation && isIn(each, [added[at]!.path]),
        );
        if (!edit || (edit.project && (await inquiry.isForeign(edit.project)))) continue;
        share.inPlace.push({ line: added[at]!.text, edit });
      }
    }
    return [...found.values()];
  }
  if (!shares.has(commit.hash)) shares.set(commit.hash, find());
  return shares.get(commit.hash)!;
}
