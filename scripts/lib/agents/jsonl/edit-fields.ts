import { parseJson } from '../../system/files.ts';

/** New values for string fields, by their place in a record: `cwd`, `message.content.[].text`. */
export type FieldEdits = Map<string, (value: string) => string>;

/**
 * Changes some fields on a line of JSON and leaves every other byte alone, as parsing and printing
 * it would not. The line is Latin-1, one character a byte. It may be torn or hold several records.
 */
export function editFields(line: string, edits: FieldEdits): string {
  const place: string[] = [];
  let edited = '';
  let copied = 0;
  let isKey = false;
  for (let at = 0; at < line.length; at++) {
    const mark = line[at];
    if (mark === '{' || mark === '[') place.push(mark === '[' ? '[]' : '');
    if (mark === '}' || mark === ']') place.pop();
    if (mark === '{' || mark === '[' || mark === ',') isKey = place.at(-1) !== '[]';
    if (mark === ':') isKey = false;
    if (mark !== '"') continue;

    const end = endOfString(line, at);
    if (end === 0) break;
    if (isKey) place.splice(-1, 1, line.slice(at + 1, end - 1));
    const edit = !isKey && place.length < 8 && edits.get(place.join('.'));
    const value = edit && parseJson<string>(Buffer.from(line.slice(at, end), 'latin1').toString());
    const next = value && edit(value);
    if (next && next !== value) {
      edited += line.slice(copied, at) + Buffer.from(JSON.stringify(next)).toString('latin1');
      copied = end;
    }
    at = end - 1;
  }
  return edited + line.slice(copied);
}

/** Just past the closing quote, or 0 if there is none. */
function endOfString(line: string, start: number): number {
  for (let at = line.indexOf('"', start + 1); at > 0; at = line.indexOf('"', at + 1)) {
    let slashes = 0;
    while (line[at - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return at + 1;
  }
  return 0;
}
