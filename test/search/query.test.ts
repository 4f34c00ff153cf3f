import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { snippetOf } from '../../scripts/lib/search/query/snippet.ts';
import { termsOf } from '../../scripts/lib/search/query/terms.ts';
import { chunksOf } from '../../scripts/lib/search/store/chunks.ts';
import { Index } from '../../scripts/lib/search/store/database.ts';
import { indexable } from '../../scripts/lib/search/store/words.ts';

const settings = { seed: 3, numRuns: 500 };
const index = new Index();

const WORDS = [
  ...['getUserById', 'HTTPServer', 'utf8Decode', 'src/auth/jwt.ts', 'ab-9x4k', 'snake_case'],
  ...['résumé', 'Straße', 'İstanbul', 'ＡＢＣ', '连接池', '設定を', '한국어', 'ภาษาไทย', 'हिन्दी'],
  ...['OR', 'AND', 'NOT', 'NEAR', 'the', 'running', 'text', 'rank'],
];
const SIGNS = [...'"\'*-+^:(){}[],.;\\%_?\0\n\u2028', '👩‍👩‍👧', '❤️', '\ud83d', '\u0301', '\x1b[1m'];
const piece = fc.oneof(
  fc.constantFrom(...WORDS, ...SIGNS, ' '),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const anyText = (maxLength) =>
  fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));

const matches = (match) =>
  index.value('SELECT count(*) FROM words WHERE words MATCH ?', match) === 1;

function holding(text, work) {
  index.exec('BEGIN');
  try {
    index.run('INSERT INTO words (rowid, text) VALUES (1, ?)', indexable(text));
    work();
  } finally {
    index.exec('ROLLBACK');
  }
}

test('whatever is typed becomes quoted tokens that FTS5 accepts', () => {
  const property = fc.property(anyText(12), fc.boolean(), (query, typing) => {
    for (const { match } of termsOf(query, typing)) {
      assert.match(match, /^"[^"]+"( OR "[^"]+"\*?)*$/);
      assert.not(matches(match));
    }
  });
  fc.assert(property, settings);
});

test('each term of a stretch of a text matches that text', () => {
  const words = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 8 });
  const gap = fc.constantFrom(' ', ', ', '\n', '" ', ' * ', ' ❤️', ' (', '-', '\u2028');
  const property = fc.property(words, words, words, gap, (before, asked, after, between) => {
    const terms = termsOf(asked.join(between));
    assert.ok(terms.length > 0);
    holding([...before, ...asked, ...after].join(between), () => {
      for (const { match } of terms) assert.ok(matches(match), match);
    });
  });
  fc.assert(property, settings);
});

test('while typing, the last word may be unfinished', () => {
  holding('the websocket drops', () => {
    assert.ok(matches(termsOf('webso', true).at(-1).match));
    assert.not(matches(termsOf('webso').at(-1).match));
  });
});

test('a snippet is one harmless line of whole characters, with its marks inside it', () => {
  const property = fc.property(anyText(150), anyText(3), (text, query) => {
    const { snippet, highlights } = snippetOf(text.toWellFormed(), termsOf(query));
    assert.not.match(snippet, /[\0-\x1f\u2028]|\p{Surrogate}/u);
    let last = 0;
    for (const [start, end] of highlights) {
      assert.ok(last <= start && start < end && end <= snippet.length);
      assert.ok(snippet.slice(start, end).isWellFormed());
      last = end;
    }
  });
  fc.assert(property, settings);
});

test('chunks lose nothing of what was said, and cut no character', () => {
  const property = fc.property(anyText(2000), (typed) => {
    const text = typed.toWellFormed();
    const chunks = chunksOf({ id: 'a', number: 1, entries: [{ kind: 'user', text }] });
    const squeezed = (whole) => whole.replace(/[\s\0]/g, '');
    assert.is(squeezed(chunks.map((chunk) => chunk.text).join('')), squeezed(text));
    assert.ok(chunks.every((chunk) => chunk.text.isWellFormed()));
  });
  fc.assert(property, { ...settings, numRuns: 40 });
});

test('a word in capitals is highlighted to its end, and no further', () => {
  const { snippet, highlights } = snippetOf('TOKEN_STORE, HTTPServer', termsOf('store http'));
  assert.equal(
    highlights.map((range) => snippet.slice(...range)),
    ['STORE', 'HTTP'],
  );
});

test.run();
