import model from 'wink-eng-lite-web-model';
import winkNLP from 'wink-nlp';

/** About 128 tokens: the length that small sentence models are trained on. */
const PASSAGE = 560;
const TOPICS = 6;

// wink-nlp allows a process only a few instances, and takes only a plain object as its model.
const nlp = winkNLP({ ...model }, ['sbd', 'pos']);

/** Whole sentences, packed into pieces of a size that a model embeds well. */
export function passagesOf(text: string): string[] {
  const prose = proseOf(text);
  const size = prose.length / Math.ceil(prose.length / PASSAGE);
  const passages: string[] = [];
  for (const sentence of nlp.readDoc(prose).sentences().out().flatMap(shortened)) {
    const last = passages.at(-1);
    if (last && last.length + sentence.length / 2 <= size)
      passages.push(`${passages.pop()} ${sentence}`);
    else passages.push(sentence);
  }
  return passages.filter((passage) => /\p{L}{2}/u.test(passage));
}

/** The nouns that a text comes back to most. */
export function topicsOf(text: string): string[] {
  const { its } = nlp;
  const counts = new Map<string, number>();
  nlp
    .readDoc(proseOf(text))
    .tokens()
    .each((token: { out(property: unknown): unknown }) => {
      const word = token.out(its.normal) as string;
      const isNoun = ['NOUN', 'PROPN'].includes(token.out(its.pos) as string);
      if (!isNoun || token.out(its.stopWordFlag) || !/^\p{L}[\p{L}\d-]{2,}$/u.test(word)) return;
      const topic = counts.has(word.replace(/s$/, '')) ? word.replace(/s$/, '') : word;
      counts.set(topic, (counts.get(topic) ?? 0) + 1);
    });
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, TOPICS)
    .map(([word]) => word);
}

/**
 * Links, hashes and markup mean nothing to a model and cost it many tokens. Long runs go too,
 * since wink-nlp's time grows with the square of a token's length.
 */
function proseOf(text: string): string {
  return text
    .replace(
      /\]\([^\s)]+\)|https?:\/\/\S+|[!-~]{80,}|[A-Za-z\d+/=]{60,}|\b(?=[a-f-]*\d)[\da-f-]{7,}\b/g,
      ' ',
    )
    .replace(/[`*#|[\]\u2500-\u257f]+|[-=]{3,}/g, ' ')
    .replace(/[^\S\n]+/g, ' ')
    .trim();
}

/** Lists, code and Chinese have no English full stops, so one "sentence" can be very long. */
function shortened(sentence: string): string[] {
  const pieces = sentence.match(/[^]{1,560}$|[^]{1,560}[\n。]|[^]{1,560}\s|[^]{1,560}/gu) ?? [];
  return pieces.map((piece) => piece.replace(/\s+/g, ' ').trim());
}
