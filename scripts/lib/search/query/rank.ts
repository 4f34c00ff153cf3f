import { homedir } from 'node:os';
import { checkoutOf } from '../../git/project.ts';
import { realPath } from '../../system/files.ts';
import { folderTest } from '../../system/paths.ts';
import { kindOf, KINDS } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';
import { type Listed, listedOf } from '../store/rows.ts';
import type { Near } from '../vectors/meaning.ts';
import { type Judge, type Judgement, matchesIn, type Part } from './family.ts';
import { type Keywords, matchKeywords } from './keywords.ts';
import type { Scope } from './scope.ts';
import { type Snippet, snippetOf } from './snippet.ts';
import type { Term } from './terms.ts';

/** Words and meaning are each judged in the best chunk, and in the conversation as a whole. */
const WEIGHTS = { words: 1, allWords: 1, meaning: 0.6, allMeaning: 0.8 };
/** So many families beyond the hits asked for are judged for their meaning alone. */
const SPARE_FAMILIES = 10;
/** One word is an id, an error code or a path: what has it beats all that is only like it. */
const EXACT = { word: 1.5, phrase: 0.5 };
/** A chunk that scores this much of the best one matched too. */
const CLOSE = 0.8;
const SAME_PROJECT = 1.15;
/** Less of the query than this, and no nearer in meaning, is coincidence. */
const LEAST = { coverage: 0.4, meaning: 0.2 };

export interface Hit extends Listed, Snippet {
  /** From 0 to 1. */
  score: number;
  /** The turn that matched best. */
  turn: number;
  /** That turn, and up to two that matched nearly as well. */
  matching_turns: number[];
  /** The forks that match too, folded under this hit. */
  forks: { id: string; title: string }[];
}

export interface RankOptions {
  limit?: number;
  /** The least score of a hit. */
  threshold?: number;
  /** The project to favour. */
  cwd?: string;
  /** False to favour none. */
  favour?: boolean;
  /** A conversation whose last turn holds the query itself, since its agent is asking. */
  asker?: string;
}

/** Fuses keywords and meaning. Either may be empty. */
export function rank(
  index: Index,
  { terms, near, scope }: { terms: Term[]; near?: Near; scope: Scope },
  { limit = 5, threshold = 0, cwd, favour = true, asker }: RankOptions,
): Hit[] {
  const centres = new Map(near?.families);
  const nearest = nearestFamilies(near, centres, scope).slice(0, limit + SPARE_FAMILIES);
  const keywords = matchKeywords(index, terms, scope, limit, nearest);
  const exact = terms.some(({ share }) => share === 0) ? EXACT.phrase : EXACT.word;
  const best =
    (terms.length > 0 ? WEIGHTS.words + WEIGHTS.allWords + exact : 0) +
    (near ? WEIGHTS.meaning + WEIGHTS.allMeaning : 0);
  const bestCentre = centres.get(nearest[0] ?? 0) ?? 0;
  const isHome = projectTest(favour ? cwd : undefined);

  const families = [...evidenceByFamily(keywords, near, nearest, scope)]
    .map(([family, evidence]) => {
      const judge = judgeOf(evidence, keywords.isExact, (only) => {
        const match = keywords.whole(family, only);
        // The newest conversation has no vectors yet, which must not count against it.
        const centre = centres.get(family) ?? bestCentre * match.coverage;
        const score =
          WEIGHTS.allWords * match.bm25 + exact * match.exact + WEIGHTS.allMeaning * centre;
        return { score, coverage: match.coverage };
      });
      return { family, judge, score: judge()?.score ?? 0 };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);

  const matches: ReturnType<typeof matchesIn> = [];
  for (const { family, judge, score } of families) {
    if (score * SAME_PROJECT < (matches[limit - 1]?.score ?? 0) || matches.length > limit * 4)
      break;
    for (const match of matchesIn(index, family, judge, { admits: scope.admits, asker })) {
      matches.push({ ...match, score: match.score * (isHome(match.row) ? SAME_PROJECT : 1) });
    }
    matches.sort(
      (a, b) => b.score - a.score || Date.parse(b.row.updated_at) - Date.parse(a.row.updated_at),
    );
  }

  return matches
    .slice(0, limit)
    .map(({ row, score, turn, turnOf, chunk, close, forks }) => ({
      ...listedOf(row),
      score: Math.round(Math.tanh((1.5 * score) / best) * 1000) / 1000,
      turn,
      matching_turns: [...new Set([turn, ...close().flatMap((each) => turnOf(each) ?? [])])].slice(
        0,
        3,
      ),
      ...snippetOf(index.value('SELECT text FROM chunks WHERE id = ?', chunk)!, keywords.terms),
      forks: forks.map(({ id, title }) => ({ id, title })),
    }))
    .filter(({ score }) => score >= threshold);
}

type Evidence = Map<number, { words: number; meaning: number }>;

/** The families in scope that have a chunk near the query, nearest first. */
function nearestFamilies(
  near: Near | undefined,
  centres: Map<number, number>,
  scope: Scope,
): number[] {
  const scores = new Map<number, number>();
  for (const [chunk, meaning] of near?.chunks ?? []) {
    const family = scope.familyOf(chunk);
    const score = WEIGHTS.meaning * meaning + WEIGHTS.allMeaning * (centres.get(family) ?? meaning);
    if (scope.sizes.has(family) && score > (scores.get(family) ?? 0)) scores.set(family, score);
  }
  return [...scores.keys()].sort((a, b) => scores.get(b)! - scores.get(a)!);
}

function evidenceByFamily(
  keywords: Keywords,
  near: Near | undefined,
  nearest: number[],
  scope: Scope,
): Map<number, Evidence> {
  const families = new Map<number, Evidence>(nearest.map((family) => [family, new Map()]));
  for (const [chunk, words] of keywords.chunks) {
    const family = scope.familyOf(chunk);
    families.set(family, (families.get(family) ?? new Map()).set(chunk, { words, meaning: 0 }));
  }
  for (const [chunk, meaning] of near?.chunks ?? []) {
    const words = keywords.chunks.get(chunk) ?? 0;
    families.get(scope.familyOf(chunk))?.set(chunk, { words, meaning });
  }
  return families;
}

function judgeOf(
  evidence: Evidence,
  isExact: Keywords['isExact'],
  whole: (only?: Part) => { score: number; coverage: number },
): Judge {
  // Words count for more here, since the snippet can show them.
  const worthOf = (chunk: number): number =>
    evidence.get(chunk)!.words + evidence.get(chunk)!.meaning / 2 + Number(isExact(chunk));
  return (only): Judgement | undefined => {
    const best = { words: 0, meaning: 0, both: 0, chunk: 0 };
    for (const [chunk, { words, meaning }] of evidence) {
      if (only && !only.has(chunk)) continue;
      best.words = Math.max(best.words, words);
      best.meaning = Math.max(best.meaning, meaning);
      if (worthOf(chunk) > best.both) Object.assign(best, { both: worthOf(chunk), chunk });
    }
    if (!best.chunk) return undefined;
    const match = whole(only);
    if (match.coverage < LEAST.coverage && best.meaning < LEAST.meaning) return undefined;
    return {
      chunk: best.chunk,
      close: () =>
        [...evidence.keys()]
          .filter((chunk) => kindOf(chunk) !== KINDS.label && worthOf(chunk) >= best.both * CLOSE)
          .sort((a, b) => worthOf(b) - worthOf(a))
          .slice(0, 5),
      score: WEIGHTS.words * best.words + WEIGHTS.meaning * best.meaning + match.score,
    };
  };
}

/** The caller may be in a project's root or deeper in it. Its home is no project. */
function projectTest(here: string | undefined): (row: Listed) => boolean {
  const isProject = (folder: string): boolean =>
    !`${homedir()}/`.startsWith(folder.replace(/\/?$/, '/'));
  if (!here) return () => false;
  const isUnder = folderTest(here);
  const repository = checkoutOf(realPath(here))?.project;
  return ({ cwd, project }) =>
    project === repository ||
    cwd === here ||
    (cwd !== null &&
      ((isProject(here) && isUnder(cwd)) || (isProject(cwd) && here.startsWith(`${cwd}/`))));
}
