import type { Index } from '../store/database.ts';
import { heldBy, type Row, rowsWhere } from '../store/rows.ts';

/** A fork that has gone its own way for this many turns has become a conversation of its own. */
const OWN_TURNS = 5;

export interface Judgement {
  score: number;
  /** The chunk that matched best. */
  chunk: number;
  /** Those that matched nearly as well, best first. It is among them. */
  close(): number[];
}

/** Some of a family's chunks. */
export type Part = Pick<Set<number>, 'has' | 'size'>;

/** Scores a family, or the part of it that is in `only`. Undefined where that is no match. */
export type Judge = (only?: Part) => Judgement | undefined;

export interface FamilyMatch extends Judgement {
  row: Row;
  turn: number;
  turnOf(chunk: number): number | undefined;
  forks: Row[];
}

interface Member {
  row: Row;
  /** The turn of each of its chunks. */
  held: Map<number, number>;
}

/**
 * Which conversation stands for a family: the oldest that has the best match, with the others
 * folded under it. Only a long-lived fork that matches by its own turns comes beside it.
 */
export function matchesIn(
  index: Index,
  family: number,
  judge: Judge,
  { admits, asker }: { admits(row: Row): boolean; asker?: string },
): FamilyMatch[] {
  const rows = rowsWhere(index, 'family = ? ORDER BY created_at, born, turns', family);
  const [only] = rows;
  if (only && rows.length === 1 && only.id !== asker) {
    const judgement = judge()!;
    const turnOf = (chunk: number): number | undefined =>
      index.value('SELECT turn FROM holds WHERE chunk = ?', chunk);
    const turn = turnOf(judgement.chunk);
    return turn === undefined ? [] : [{ ...judgement, row: only, turn, turnOf, forks: [] }];
  }

  const members = membersOf(index, rows, asker).filter(({ row }) => admits(row));
  const judged = members
    .flatMap((member) => {
      const judgement = judge(member.held);
      return judgement ? { ...judgement, member } : [];
    })
    .sort((a, b) => b.score - a.score);

  const heads: (Judgement & Member)[] = [];
  for (const { score, chunk, close } of judged) {
    if (heads.some(({ held }) => held.has(chunk))) continue;
    const oldest = members.find(({ held }) => held.has(chunk))!;
    if (heads.length === 0 || hasGoneOwnWay(oldest, heads))
      heads.push({ ...oldest, score, chunk, close });
  }
  // What such a fork inherited may match better, and hide what it has of its own.
  for (const { member } of judged) {
    const has = (chunk: number): boolean => member.held.has(chunk) && isOwn(chunk, heads);
    const judgement = judge({ has, size: member.held.size });
    if (judgement && hasGoneOwnWay(member, heads)) heads.push({ ...member, ...judgement });
  }
  const folded = judged.filter(({ member }) => heads.every(({ row }) => row !== member.row));
  return heads.map((head) => ({
    row: head.row,
    score: head.score,
    chunk: head.chunk,
    close: head.close,
    turn: head.held.get(head.chunk)!,
    turnOf: (chunk) => head.held.get(chunk),
    forks: folded
      .filter(({ chunk }) => head === (heads.find(({ held }) => held.has(chunk)) ?? heads[0]))
      .map(({ member }) => member.row),
  }));
}

/** A subagent's thread is no member: its text counts for the conversation that ran it. */
function membersOf(index: Index, rows: Row[], asker: string | undefined): Member[] {
  const members = new Map(rows.map((row) => [row.id, { row, held: heldBy(index, row.key) }]));
  for (const { id, subagent_of } of rows.toReversed()) {
    const parent = members.get(subagent_of ?? '');
    if (!parent || subagent_of === id) continue;
    for (const chunk of members.get(id)!.held.keys()) {
      if (!parent.held.has(chunk)) parent.held.set(chunk, parent.row.turns);
    }
    members.delete(id);
  }
  const asking = members.get(asker ?? '');
  for (const [chunk, turn] of asking?.held ?? [])
    if (turn === asking!.row.turns) asking!.held.delete(chunk);
  return [...members.values()];
}

const isOwn = (chunk: number, others: Member[]): boolean =>
  !others.some(({ held }) => held.has(chunk));

function hasGoneOwnWay({ held, row }: Member, others: Member[]): boolean {
  const turns = new Set<number>();
  for (const [chunk, turn] of row.turns < OWN_TURNS ? [] : held) {
    if (isOwn(chunk, others) && turns.add(turn).size >= OWN_TURNS) return true;
  }
  return false;
}
