import { RESET } from './colours.ts';
import { type InputHandlers, readInput } from './input.ts';

/** What is on the terminal. No line is wider than it. */
export interface Drawing {
  lines: string[];
  /** Counted from 0. Without one, the cursor is hidden. */
  cursor?: { row: number; column: number };
}

/** The alternate screen, clicks and the wheel, their unlimited form, and marked pastes. */
const MODES = [1049, 1000, 1006, 2004];
const [WRAPPING, CURSOR, WHOLE_FRAMES] = [7, 25, 2026];

const on = (mode: number): string => `\x1b[?${mode}h`;
const off = (mode: number): string => `\x1b[?${mode}l`;
const moveTo = (row: number, column: number): string => `\x1b[${row + 1};${column + 1}H`;

/** The whole terminal, between `start` and `stop`. */
export class Terminal {
  private shown: string[] = [];
  private pending?: NodeJS.Immediate;
  private stopReading?: () => void;

  constructor(private readonly draw: (width: number, height: number) => Drawing) {}

  start({ key, mouse }: InputHandlers): void {
    process.stdin.setRawMode(true);
    process.stdout.write(MODES.map(on).join('') + off(WRAPPING));
    process.stdout.on('resize', this.resized);
    process.on('exit', this.stop);
    this.stopReading = readInput(process.stdin, {
      key: (pressed) => (key(pressed), this.redraw()),
      mouse: (event) => (mouse(event), this.redraw()),
    });
    this.paint();
  }

  /** Changes that come together are drawn once. */
  redraw(): void {
    if (this.stopReading) this.pending ??= setImmediate(() => this.paint());
  }

  readonly stop = (): void => {
    this.stopReading?.();
    this.stopReading = undefined;
    clearImmediate(this.pending);
    process.off('exit', this.stop);
    process.stdout.off('resize', this.resized);
    process.stdout.write(on(WRAPPING) + on(CURSOR) + MODES.toReversed().map(off).join(''));
    process.stdin.setRawMode(false).pause();
  };

  private readonly resized = (): void => {
    this.shown = [];
    this.redraw();
  };

  /** Writes only the lines that have changed. */
  private paint(): void {
    this.pending = undefined;
    const height = process.stdout.rows || 24;
    const { lines, cursor } = this.draw(process.stdout.columns || 80, height);
    const rows = Array.from({ length: height }, (_, row) => lines[row] ?? '');
    const changes = rows.map((line, row) =>
      line === this.shown[row] ? '' : `${moveTo(row, 0)}\x1b[2K${line}${RESET}`,
    );
    this.shown = rows;
    const end = cursor ? moveTo(cursor.row, cursor.column) + on(CURSOR) : off(CURSOR);
    process.stdout.write(on(WHOLE_FRAMES) + changes.join('') + end + off(WHOLE_FRAMES));
  }
}
