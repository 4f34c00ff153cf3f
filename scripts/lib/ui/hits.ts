import { basename } from 'node:path';
import type { Hit } from '../search/query/rank.ts';
import type { Snippet } from '../search/query/snippet.ts';
import type { Listed } from '../search/store/rows.ts';
import { oneLine, plural } from '../system/text.ts';
import type { Style } from './style.ts';
import { age } from './units.ts';

/** Numbered, as `to` takes them. */
export function hitsText(hits: Hit[], style: Style): string {
  return hits
    .map((hit, at) =>
      numbered(at, hits.length, hit.title, style, [
        style.dim(`${Math.round(hit.score * 100)}% · ${hitFacts(hit)}`),
        ...(hit.files.length > 0 ? [style.dim(`changed ${fileNames(hit)}`)] : []),
        highlighted(hit, style),
      ]),
    )
    .join('\n\n');
}

/** A hit's number and title, over its other lines. */
export function numbered(
  at: number,
  count: number,
  title: string,
  style: Style,
  lines: string[],
): string {
  const number = `${at + 1}.`.padEnd(String(count).length + 2);
  const indent = ' '.repeat(number.length);
  return [
    style.cyan(number) + style.bold(oneLine(title)),
    ...lines.map((line) => indent + line),
  ].join('\n');
}

export function hitFacts(hit: Listed & Pick<Hit, 'turn'> & Partial<Pick<Hit, 'forks'>>): string {
  const { provider, branch, updated_at, turn, turns, forks = [], source, id } = hit;
  return [
    projectName(hit),
    branch && oneLine(branch, 30),
    provider,
    `${age(updated_at)} ago`,
    `turn ${turn} of ${turns}`,
    forks.length > 0 && `+${plural(forks.length, 'fork')}`,
    source !== 'agent' && source,
    shortId(id),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function fileNames({ files }: Listed): string {
  const names = files
    .slice(0, 3)
    .map((path) => oneLine(path.length > 32 ? basename(path) : path, 32));
  return names.join(', ') + (files.length > names.length ? ', …' : '');
}

export const projectName = ({ project }: Listed): string =>
  oneLine(basename(project ?? '', '.git'), 30);

/** Codex's ids start with the time, so eight characters are often not enough. */
export const shortId = (id: string): string =>
  oneLine(id.replace(/^([\da-f]{8}-[\da-f]{4})-.*/, '$1'));

export function highlighted({ snippet, highlights }: Snippet, style: Style): string {
  const mark = (words: string): string =>
    style.colour ? style.yellow(style.bold(words)) : `«${words}»`;
  return highlights.reduceRight(
    (text, [start, end]) => text.slice(0, start) + mark(text.slice(start, end)) + text.slice(end),
    snippet,
  );
}
