import type { Evidence } from '../search/why/authors.ts';
import { countOf, type WhyHit } from '../search/why/why.ts';
import { oneLine, plural } from '../system/text.ts';
import { hitFacts, numbered } from './hits.ts';
import type { Style } from './style.ts';
import { labelled, table } from './table.ts';

const HOW: Record<Evidence, string> = {
  checkpoint: 'its command was running when this text appeared in the file',
  edit: 'its edit has this text',
  shell: 'its shell command wrote this text',
  commit: 'it made the commit; who typed the text is not known',
  'rest-of-commit': 'it wrote much of the same commit; who typed the text is not known',
};
/** For each hit that is shown. */
const RANGES = 4;

/** The hits of `why`, numbered, under a map of the lines if there are several. */
export function authorsText(
  hits: WhyHit[],
  { asked, shown }: { asked: number; shown: number },
  style: Style,
): string {
  const blocks = hits.slice(0, shown).map((hit, at) => {
    const { title, prompt, reason, reply, lines, evidence, by_subagent } = hit;
    const said = (label: string, text: string): string[] =>
      text ? [labelled(style.dim(label), oneLine(text, 240))] : [];
    const how = HOW[evidence].replace(/^its?(?= )/, (word) =>
      by_subagent ? `its subagent${word === 'its' ? "'s" : ''}` : word,
    );
    return numbered(at, hits.length, title, style, [
      style.dim(hitFacts({ ...hit, updated_at: hit.written_at })),
      `${style.dim('Known')} ${asked > 1 ? `${plural(countOf(lines), 'line')}: ` : ''}${how}`,
      ...said('Asked', hit.earlier_prompt ?? prompt),
      ...said('Then ', hit.earlier_prompt ? prompt : ''),
      ...said('Said ', reason),
      ...said('Ended', reply.startsWith(reason.slice(0, 100)) ? '' : reply),
    ]);
  });
  const more = hits.length - blocks.length;
  return [
    ...(asked > 1
      ? [lineMap(hits, asked, more > 0 || shown !== hits.length ? shown * RANGES : Infinity, style)]
      : []),
    ...blocks,
    ...(more > 0 ? [`And ${more} more, which a higher --limit or fewer lines would show.`] : []),
  ].join('\n\n');
}

function lineMap(hits: WhyHit[], asked: number, most: number, style: Style): string {
  const ranges = hits
    .flatMap(({ lines }, at) => lines.map((range) => ({ ...range, hit: at + 1 })))
    .sort((a, b) => a.path.localeCompare(b.path) || a.start - b.start);
  const rows = ranges
    .slice(0, most)
    .map(({ path, start, end, hit, evidence, commit }) => [
      `${oneLine(path, 100)}:${start}${end > start ? `-${end}` : ''}`,
      style.cyan(`${hit}.`),
      style.dim(commit?.slice(0, 8) ?? 'uncommitted'),
      evidence,
    ]);
  const unknown = asked - countOf(ranges);
  const remarks = [
    ranges.length > rows.length && `And ${plural(ranges.length - rows.length, 'more range')}.`,
    unknown > 0 && `No author is known for ${unknown} of the ${asked} lines.`,
  ];
  return [table(rows), ...remarks].filter(Boolean).join('\n');
}
