import { tokensOf, UNSPACED } from '../store/words.ts';

/** One thing that a query asks for. */
export interface Term {
  /** An FTS5 expression. It is made of quoted tokens, so no typed character is an operator. */
  match: string;
  /** Lower-case text to highlight. */
  shown: string;
  /** Its say in how much of the query was found. The parts of `src/auth/jwt.ts` share one word's. */
  share: number;
  /** It is all of the query. */
  isWhole?: boolean;
  /** It also matches the words that start with it. */
  isPrefix?: boolean;
}

/** Each costs a walk through its matches. The words of a longer query add little. */
const MOST_TERMS = 32;

/** Grammar, and the words in which people recall things. Some are rare, yet none names a subject. */
const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been before but by can could did do does for
   from had has have he her here him his how i if in into is it its just let me my no not of on or
   our please s she should so some t than that the their them then there these they this those to
   us was we were what when where which who why will with would you your
   again anything around because being cannot didn doesn don during each ever going having
   isn kept ll many maybe might much must often only other over own really remember same
   since somehow someone something sometimes somewhere still stuff such thing things though
   through too until ve very wasn whether while whose within yet`.split(/\s+/),
);

/** With `typing`, the last word may be unfinished. */
export function termsOf(query: string, typing = false): Term[] {
  const words = query
    .normalize('NFKC')
    .split(/\s+/)
    .filter((word) => tokensOf(word).length > 0);
  const telling = words.filter((word) => tokensOf(word).some((token) => !STOP_WORDS.has(token)));
  const asked = telling.length > 0 ? telling : words;
  const terms = asked.flatMap(termsOfWord);

  const last = terms.at(-1);
  if (typing && last && /[\p{L}\p{N}]{3}$/u.test(query) && asked.at(-1) === words.at(-1)) {
    last.match = `${last.match} OR "${last.shown}"*`;
    last.isPrefix = true;
  }
  if (last && words.length === 1) last.isWhole = true;
  const isPhrase = words.length > 1 && words.length <= MOST_TERMS;
  const whole = isPhrase ? [{ ...phrase(tokensOf(query)), share: 0, isWhole: true }] : [];
  const distinct = new Map([...whole, ...terms].map((term) => [term.match, term]));
  return [...distinct.values()].slice(0, MOST_TERMS);
}

function termsOfWord(word: string): Term[] {
  const tokens = tokensOf(word).slice(0, MOST_TERMS - 1);
  if (tokens.length === 1) return [phrase(tokens)];
  const isUnspaced = (token = ''): boolean => token.search(UNSPACED) === 0;
  const parts = tokens.flatMap((token, at) => {
    if (!isUnspaced(token)) return STOP_WORDS.has(token) ? [] : [[token]];
    // Most Chinese words are two characters long, and nothing says where they start.
    if (isUnspaced(tokens[at + 1])) return [[token, tokens[at + 1]!]];
    return isUnspaced(tokens[at - 1]) ? [] : [[token]];
  });
  const whole = phrase(tokens);
  // `WebSocket` is also written `websocket`.
  if (/^[A-Za-z\d]+$/.test(word)) whole.match += ` OR "${tokens.join('')}"`;
  const share = tokens.some(isUnspaced) ? 0.5 : 1 / (parts.length + 1);
  return [...parts.map((part) => ({ ...phrase(part), share })), { ...whole, share }];
}

function phrase(tokens: string[]): Term {
  return { match: `"${tokens.join(' ')}"`, shown: tokens.join(''), share: 1 };
}
