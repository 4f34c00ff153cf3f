import stringWidth from 'string-width';
import { harmless } from '../system/text.ts';

/** Latin letters, punctuation, arrows, rules and the marks that forkmux and the agents draw. */
const NARROW = /^[ -~\xa0-\xac\xae-\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25fc✓✗✻❯⎿⏵⏺]*$/;

/** Whether each UTF-16 unit of the text takes one cell. */
export const isNarrow = (text: string): boolean => NARROW.test(text);

/** The cells that text takes. Loading string-width takes half a Node start, so most does without. */
export function widthOf(styled: string): number {
  const text = styled.includes('\x1b') ? harmless(styled) : styled;
  return isNarrow(text) ? text.length : stringWidth(text);
}
