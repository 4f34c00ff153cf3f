import type { Context, Result } from '../cli/command.ts';
import { messageOf } from '../system/errors.ts';
import { printable } from './cells.ts';
import type { Key } from './input.ts';
import { LineInput } from './line-input.ts';
import { Listing } from './listing.ts';
import { Preview } from './preview.ts';
import type { Hint, Sheet } from './sheet.ts';

const NOTHING: Result = { json: null, text: () => '' };

/** The popup's state, and what a key does to it. It knows nothing of the terminal. */
export class Popup {
  readonly listing: Listing;
  readonly preview: Preview;
  readonly query: LineInput;
  sheet?: Sheet;
  showsKeys = false;
  pressedAt = 0;
  /** Set while an action runs, to what the help line says meanwhile. */
  doing?: string;
  /** Gives what the command ends with. */
  readonly left: Promise<Result>;

  private settle!: (result: Result) => void;
  private leaving?: Result;
  private typedAhead: Key[] = [];
  private warnings: string[] = [];

  constructor(
    readonly context: Context,
    private readonly bindings: Binding[],
    private readonly changed: () => void,
  ) {
    const { caller, style } = context;
    this.listing = new Listing(caller, changed);
    this.preview = new Preview(style, changed);
    this.query = new LineInput('Type to search all history', style);
    this.left = new Promise((resolve) => (this.settle = resolve));
  }

  press(key: Key): void {
    const { sheet, listing, showsKeys } = this;
    this.pressedAt = Date.now();
    if (key.name === 'ctrl+c') return this.leave({ ...NOTHING, exitCode: 130 });
    if (this.leaving) return;
    if (this.doing !== undefined) return void this.typedAhead.push(key);
    if (sheet?.answer && key.name !== 'escape') return sheet.answer(key);
    this.sheet = undefined;
    this.showsKeys = !showsKeys && (key.name === 'f1' || (!listing.query && key.name === '?'));
    if (this.showsKeys || (showsKeys && key.name === '?')) return;
    if ((sheet?.answer || showsKeys) && key.name === 'escape') return;

    const binding = this.bindings.find(({ keys }) => keys.includes(key.name));
    if (binding) {
      // Keys that arrive together get no drawing in between.
      this.preview.show(listing.selected, listing.query);
      return binding.press(this);
    }
    this.query.press(key);
    this.search();
  }

  clearQuery(): void {
    this.query.clear();
    this.search();
  }

  say(text: string): void {
    this.sheet = { text };
  }

  /** Shown once no action or question is in the way. */
  warn(text: string): void {
    this.warnings.push(this.context.style.yellow(printable(text)));
    if (this.doing === undefined) this.showWarnings();
  }

  /** Runs one action at a time, and shows why if it fails. */
  attempt(
    doing: string,
    work: () => Promise<unknown>,
    failed = (text: string) => this.say(text),
  ): void {
    this.doing = doing;
    this.sheet = undefined;
    void work()
      .catch((error: unknown) => failed(this.context.style.red(printable(messageOf(error)))))
      .then(() => {
        this.doing = undefined;
        if (this.leaving) return this.settle(this.leaving);
        this.showWarnings();
        // A name may be typed ahead of its question. A yes may not.
        const keys = this.typedAhead.splice(0);
        if (!this.sheet?.answer || this.sheet.input) keys.forEach((key) => this.press(key));
        this.changed();
      });
  }

  /** An action that is under way is never cut short. */
  leave(result = NOTHING): void {
    this.leaving = result;
    if (this.doing === undefined) this.settle(result);
  }

  private search(): void {
    if (this.query.value !== this.listing.query) this.preview.wanted = undefined;
    this.listing.search(this.query.value);
  }

  private showWarnings(): void {
    if (this.warnings.length === 0 || this.sheet?.answer) return;
    this.say(
      [...new Set([this.sheet?.text, ...this.warnings.splice(0)])].filter(Boolean).join('\n'),
    );
    this.changed();
  }
}

export interface Binding {
  keys: Key['name'][];
  /** Its line in the list of keys. */
  help?: Hint;
  press(popup: Popup): void;
}
