import * as v from 'valibot';
import { bestEffort, codeOf, ForkmuxError, refuseNewer } from './errors.ts';
import { isObject, parseJson, readText, saveJson } from './files.ts';
import { withLock } from './lock.ts';

/** One kind of JSON file that forkmux keeps. */
export interface Format<T> {
  /** Each turns a file of one version into the next. With none, the format is at version 1. */
  migrations: ((old: never) => object)[];
  /** What the latest version must hold. Keys that it does not name are kept. */
  schema: v.GenericSchema<unknown, T>;
  /** The content while there is no file. */
  empty?(): T;
  /** The code of the error for a damaged file. */
  damaged: 'damaged_records' | 'damaged_file';
}

/** A file in such a format. It is only ever replaced whole, so reading needs no lock. */
export class Store<T extends object> {
  constructor(
    readonly path: string,
    readonly format: Format<T>,
  ) {}

  get version(): number {
    return this.format.migrations.length + 1;
  }

  /** The content, in the latest version. Undefined if there is no file. */
  find(): T | undefined {
    const text = readText(this.path);
    if (text === undefined) return undefined;
    const content = this.migrate(parseJson(text));
    const [issue] = v.safeParse(this.format.schema, content, { abortEarly: true }).issues ?? [];
    if (content && !issue) return content as T;
    const place = issue && v.getDotPath(issue);
    const cause = place ? `at ${place}` : text.trim() ? 'and is no longer JSON' : 'and is empty';
    throw new ForkmuxError(
      this.format.damaged,
      `${this.path} is damaged ${cause}. forkmux doctor says how to keep what can be read of it.`,
    );
  }

  read(): T {
    return this.find() ?? this.format.empty!();
  }

  save(content: T): void {
    // The version comes first, so that a file which is cut short still has it.
    saveJson(this.path, Object.assign({ version: 0 }, content, { version: this.version }));
  }

  /** Lets `change` edit the content in place, and saves it unless that throws. */
  update<Result>(change: (content: T) => Result | Promise<Result>): Promise<Result> {
    return withLock(this.path, async (lock) => {
      const content = this.read();
      const result = await change(content);
      lock.assertHeld();
      this.save(content);
      return result;
    });
  }

  /** Brings content up to the latest version. Undefined if it is not what its version says. */
  migrate(content: unknown): object | undefined {
    if (!isObject(content)) return undefined;
    refuseNewer(this.path, content.version, this.version);
    const steps = this.format.migrations.slice(Math.max(Number(content.version) || 1, 1) - 1);
    return bestEffort(() => steps.reduce((old: object, step) => step(old as never), content));
  }
}

/** Whether an error says that a store's file is damaged. */
export const isDamagedStore = (error: unknown): boolean =>
  ['damaged_records', 'damaged_file'].includes(codeOf(error) ?? '');

/** Unique enough for a ref or file name, without the start-up cost of node:crypto. */
export const newId = (): string =>
  `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 10)}`;
