import { existsSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import { tellingLine } from '../../conversation/headline.ts';
import { maskSecrets } from '../../conversation/secrets.ts';
import { type Commit, shareHistory } from '../../git/blame.ts';
import { catchUp, type CatchUpOptions } from '../catch-up.ts';
import { type Index, withIndex } from '../store/database.ts';
import { type Listed, listedOf, rowsWhere, turnAt } from '../store/rows.ts';
import { appearancesOf } from './appearances.ts';
import { type Author, authorsOf, type Evidence, EVIDENCE, type Inquiry } from './authors.ts';
import { type Deed, Records } from './records.ts';
import { findTarget, type Target } from './target.ts';
import { trace } from './trace.ts';

/** Lines that one turn wrote, all known in the same way. They count from 1. */
export interface WrittenLines {
  path: string;
  start: number;
  end: number;
  evidence: Evidence;
  /** Null for lines that are not committed. */
  commit: string | null;
}

/** A turn that wrote some of what was asked about. */
export interface WhyHit extends Listed {
  turn: number;
  /** The start of what the user asked in that turn. */
  prompt: string;
  /** Where that is no more than "yes" or the like, the last prompt before it that says something. */
  earlier_prompt: string | null;
  /** What the agent said as it made the change, and as it ended the turn. */
  reason: string;
  reply: string;
  /** The best of its lines'. */
  evidence: Evidence;
  by_subagent: boolean;
  /** ISO 8601. */
  written_at: string;
  lines: WrittenLines[];
}

export interface Answer {
  /** By evidence, and then by number of lines. */
  hits: WhyHit[];
  /** How many lines were asked about. */
  asked: number;
  root: string;
  notes: string[];
}

type Found = Author & { path: string; line: number; commit?: Commit };

/** The turns that wrote a line, a range, a file or a commit. */
export async function why(
  typed: string,
  { cwd, rev, ...options }: CatchUpOptions & { cwd: string; rev?: string },
): Promise<Answer> {
  const config = loadConfig();
  const target = await findTarget(typed, rev, cwd);
  return withIndex(async (index) => {
    // Git works while the transcripts are checked.
    const [traced, notes] = await bothOf(
      trace(target),
      catchUp(index, config, { ...options, keyword: true }),
    );
    const inquiry = inquiryOf(index, target);
    inquiry.appearances = await appearancesOf(index, inquiry.records, target, traced);
    const found: Found[] = [];
    for (const { lines, ...change } of traced) {
      const authors = await authorsOf(
        inquiry,
        change,
        lines.map(({ there }) => there),
      );
      for (const { there, ...asked } of lines)
        if (authors.has(there))
          found.push({ ...authors.get(there)!, ...asked, commit: change.commit });
    }
    const asked = traced.reduce((sum, { lines }) => sum + lines.length, 0);
    return { hits: hitsOf(index, found), asked, root: target.root, notes };
  });
}

/** Unlike `Promise.all`, it lets the second finish with the index though the first has failed. */
async function bothOf<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

function inquiryOf(index: Index, { root, checkout }: Target): Inquiry {
  const verdicts = new Map<string, Promise<boolean>>();
  async function isForeign(project: string): Promise<boolean> {
    if (project === checkout?.project || !existsSync(project)) return false;
    if (!verdicts.has(project)) verdicts.set(project, shareHistory(root, project));
    return !(await verdicts.get(project));
  }
  return {
    records: new Records(index),
    root,
    project: checkout?.project,
    isForeign,
    shares: new Map(),
  };
}

function hitsOf(index: Index, found: Found[]): WhyHit[] {
  const hits = new Map<string, WhyHit>();
  const authors = new Map<Deed, ReturnType<typeof turnOf>>();
  found.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  for (const { deed, evidence, path, line, commit } of found) {
    if (!authors.has(deed)) authors.set(deed, turnOf(index, deed));
    const author = authors.get(deed);
    if (!author) continue;
    const key = `${author.id} ${author.turn}`;
    const known = hits.get(key);
    const lines = known?.lines ?? [];
    if (!known || rankOf(evidence) < rankOf(known.evidence))
      hits.set(key, { ...author, evidence, lines });
    const last = lines.at(-1);
    const hash = commit?.hash ?? null;
    const goesOn =
      last?.path === path &&
      last.end === line - 1 &&
      last.evidence === evidence &&
      last.commit === hash;
    if (goesOn) last.end = line;
    else lines.push({ path, start: line, end: line, evidence, commit: hash });
  }
  // Each of the first kinds names the turn that put the line there, and none is less sure.
  const grade = ({ evidence }: WhyHit): number => Math.max(rankOf(evidence), rankOf('shell'));
  return [...hits.values()].sort(
    (a, b) => grade(a) - grade(b) || countOf(b.lines) - countOf(a.lines),
  );
}

const rankOf = (evidence: Evidence): number => EVIDENCE.indexOf(evidence);

export const countOf = (lines: WrittenLines[]): number =>
  lines.reduce((sum, { start, end }) => sum + end - start + 1, 0);

/** The work of a subagent with a thread of its own counts for the turn that ran it. */
function turnOf(index: Index, deed: Deed): Omit<WhyHit, 'evidence' | 'lines'> | undefined {
  const [own] = rowsWhere(index, 'key = ?', deed.conversation);
  if (!own) return undefined;
  const line = [own];
  for (
    let above;
    (above = rowsWhere(index, 'id = ?', line[0]!.subagent_of ?? '')[0]);
    line.unshift(above)
  )
    if (line.some(({ id }) => id === above!.id)) break;
  const row = line[0]!;
  const written_at = new Date(deed.at).toISOString();
  const turn = row === own ? deed.turn : turnAt(index, row.key, written_at);
  const turns = index.all<{ prompt: string; reply: string }>(
    'SELECT prompt, reply FROM turns WHERE conversation = ? AND number <= ? ORDER BY number DESC LIMIT 5',
    ...[row.key, turn],
  );
  const { prompt = '', reply = '' } = turns[0] ?? {};
  const telling = turns.find((each) => tellingLine(each.prompt));
  const earlier_prompt = telling && telling !== turns[0] ? telling.prompt : null;
  const by_subagent = row !== own || deed.part > 0;
  return {
    ...listedOf(row),
    turn,
    prompt,
    earlier_prompt,
    reason: deed.reason || reply,
    reply,
    by_subagent,
    written_at,
  };
}

export async function maskHits(hits: WhyHit[]): Promise<void> {
  for (const hit of hits) {
    for (const key of ['title', 'prompt', 'earlier_prompt', 'reason', 'reply'] as const)
      if (hit[key]) hit[key] = (await maskSecrets(hit[key])).text;
  }
}
