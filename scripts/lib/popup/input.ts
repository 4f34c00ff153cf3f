import { emitKeypressEvents, type Interface, type Key as NodeKey } from 'node:readline';

export interface Key {
  /** Such as `enter`, `ctrl+f`, `shift+tab`, `y`, `Y` or `paste`. */
  name: string;
  /** What it types, if anything. */
  text?: string;
}

export interface Mouse {
  type: 'click' | 'double click' | 'wheel up' | 'wheel down';
  /** The cell, counted from 0. */
  x: number;
  y: number;
}

export interface InputHandlers {
  key(key: Key): void;
  mouse(mouse: Mouse): void;
}

/** An Esc that nothing follows for this long is the key, and not the start of another's code. */
const ESCAPE_MS = 20;
const DOUBLE_CLICK_MS = 500;
const [PASTE_START, PASTE_END, MOUSE_START] = ['\x1b[200~', '\x1b[201~', '\x1b[<'];

/** Reads keys, pastes and the mouse from a terminal. Gives the function that stops it. */
export function readInput(stream: NodeJS.ReadableStream, on: InputHandlers): () => void {
  const mouseOf = mouseReader();
  // Node gives a paste and a mouse report one character at a time.
  let paste: string | undefined;
  let report: string | undefined;

  function hear(_: unknown, key: NodeKey): void {
    const { sequence = '' } = key;
    if (paste !== undefined) {
      paste += sequence;
      if (!sequence.endsWith('~') || !paste.endsWith(PASTE_END)) return;
      const text = paste.slice(0, -PASTE_END.length);
      paste = undefined;
      on.key({ name: 'paste', text });
    } else if (report !== undefined) {
      report += sequence;
      if (/^[\d;]$/.test(sequence)) return;
      const mouse = mouseOf(report);
      report = undefined;
      if (mouse) on.mouse(mouse);
    } else if (sequence === PASTE_START) paste = '';
    else if (sequence === MOUSE_START) report = '';
    // Node takes Esc twice in quick succession for one key.
    else if (key.name === 'escape') [...sequence].forEach(() => on.key({ name: 'escape' }));
    else on.key(keyOf(key));
  }

  emitKeypressEvents(stream, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  stream.on('keypress', hear);
  return () => void stream.off('keypress', hear);
}

function keyOf({ sequence = '', name, ctrl, meta, shift }: NodeKey): Key {
  if (!/\p{Cc}/u.test(sequence)) return { name: sequence, text: sequence };
  const words = [
    ctrl && 'ctrl',
    meta && 'alt',
    shift && 'shift',
    name === 'return' ? 'enter' : name,
  ];
  return { name: words.filter(Boolean).join('+') };
}

function mouseReader(): (report: string) => Mouse | undefined {
  let lastClick = { report: '', at: 0 };
  return (report) => {
    const [button, column = 1, row = 1] = report.split(';').map((field) => parseInt(field));
    const place = { x: column - 1, y: row - 1 };
    if (button === 64) return { type: 'wheel up', ...place };
    if (button === 65) return { type: 'wheel down', ...place };
    // A click is the left button's release, which would otherwise reach the shell after we left.
    if (button !== 0 || !report.endsWith('m')) return undefined;
    const isSecond = report === lastClick.report && Date.now() - lastClick.at < DOUBLE_CLICK_MS;
    lastClick = { report: isSecond ? '' : report, at: Date.now() };
    return { type: isSecond ? 'double click' : 'click', ...place };
  };
}
