import type { Key as NodeKey } from 'node:readline';
import { createInterface } from 'node:readline/promises';
import { PassThrough } from 'node:stream';
import { harmless } from '../system/text.ts';
import type { Style } from '../ui/style.ts';
import { widthOf } from '../ui/width.ts';
import { cut, fit, piecesOf } from './cells.ts';
import type { Key } from './input.ts';

/** The keys that edit a line as in a shell. Node's editor would end or suspend us at some others. */
const EDITING =
  /^(home|end|left|right|(alt\+|ctrl\+)?delete|(alt\+)?backspace|ctrl\+([abefkuwy]|left|right)|alt\+[bdfy])$/;
const ALIASES: Record<string, string> = { 'alt+left': 'ctrl+left', 'alt+right': 'ctrl+right' };
const PROMPT = '❯ ';

/** One line of text that the user edits. */
export class LineInput {
  private readonly editor = createInterface({ input: new PassThrough(), terminal: true });

  constructor(
    private readonly placeholder: string,
    private readonly style: Style,
  ) {}

  get value(): string {
    return this.editor.line;
  }

  /** Pasted text becomes one harmless line. */
  press({ name, text }: Key): void {
    const editing = ALIASES[name] ?? name;
    if (text) this.editor.write(harmless(text.replace(/[\t\r\n\u2028\u2029]+/g, ' ')));
    else if (EDITING.test(editing)) this.editor.write(null, nodeKey(editing));
  }

  clear(): void {
    for (const name of ['end', 'ctrl+u']) this.press({ name });
  }

  /** A line of `width` cells, scrolled so that the cursor's column is in it. */
  draw(width: number): { line: string; column: number } {
    const { value, editor, style } = this;
    const room = Math.max(1, width - PROMPT.length);
    const before = [...piecesOf(value.slice(0, editor.cursor).slice(-8 * room))];
    let [shown, used] = ['', 0];
    for (const piece of before.reverse()) {
      if (used + widthOf(piece) >= room) break;
      [shown, used] = [piece + shown, used + widthOf(piece)];
    }
    const text = value ? shown + value.slice(editor.cursor) : style.dim(this.placeholder);
    return { line: style.cyan(PROMPT) + fit(cut(text, room), room), column: PROMPT.length + used };
  }
}

const nodeKey = (name: string): NodeKey => ({
  name: name.split('+').at(-1),
  ctrl: name.startsWith('ctrl+'),
  meta: name.startsWith('alt+'),
});
