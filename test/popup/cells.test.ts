import fc from 'fast-check';
import stringWidth from 'string-width';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fit, wrap } from '../../scripts/lib/popup/cells.ts';
import { carryColours, withoutColours } from '../../scripts/lib/popup/colours.ts';
import { isNarrow } from '../../scripts/lib/ui/width.ts';

const PIECES = [
  ' ',
  '  ',
  'a',
  'word',
  '-',
  '─',
  '数',
  '🎉',
  '👩‍💻',
  'e\u0301',
  '\x1b[31m',
  '\x1b[0m',
];
const texts = fc.array(fc.constantFrom(...PIECES), { size: 'medium' }).map((all) => all.join(''));
const check = (property) =>
  fc.assert(fc.property(texts, fc.integer({ min: 3, max: 30 }), property), { seed: 1 });

test('each character that counts as narrow takes one cell', () => {
  const narrow = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  assert.equal(
    narrow.filter((character) => isNarrow(character) && stringWidth(character) !== 1),
    [],
  );
});

test('a fitted line has exactly that width, and is cut between characters', () => {
  check((text, width) => assert.is(stringWidth(fit(text, width)), width));
  assert.is(fit('a👩‍💻👩‍💻', 4), 'a👩‍💻…');
  assert.is(fit('\x1b[31m数据库', 4), '\x1b[31m数\x1b[0m… ');
});

test('wrapped lines fit, and lose nothing but spaces', () => {
  const bare = (text) => withoutColours(text).replaceAll(' ', '');
  check((text, width) => {
    const lines = wrap(text, width);
    assert.ok(lines.every((line) => stringWidth(line) <= width));
    assert.is(bare(lines.join('')), bare(text));
  });
});

test('wraps at words, anywhere in CJK, and under the start of a list item', () => {
  assert.equal(wrap('one two three four', 7), ['one two', 'three', 'four']);
  assert.equal(wrap('a verylongword', 5), ['a', 'veryl', 'ongwo', 'rd']);
  assert.equal(wrap('db 数据库连接池', 8), ['db 数据', '库连接池']);
  assert.equal(wrap('- one two three four', 12), ['- one two', '  three four']);
});

test('each line starts with the styles that earlier ones left on', () => {
  assert.equal(carryColours(['\x1b[1;38;5;0mone', 'two\x1b[22;101m', '\x1b[39;49mend', 'plain']), [
    '\x1b[1;38;5;0mone\x1b[0m',
    '\x1b[1m\x1b[38;5;0mtwo\x1b[22;101m\x1b[0m',
    '\x1b[38;5;0m\x1b[101m\x1b[39;49mend',
    'plain',
  ]);
});

test.run();
