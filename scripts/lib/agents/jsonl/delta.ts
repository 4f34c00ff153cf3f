import { createHash } from 'node:crypto';
import { parseJson } from '../../system/files.ts';

/**
 * A transcript stored as its difference from another. A fork repeats its parent's records with a few
 * fields changed, so no stretch of bytes is common to the two files. After the header, each line is a
 * step through the base's lines:
 *
 *     -N        pass over N lines
 *     =         the next line, as it is
 *     ~[…]      the next line, changed: each item is a new field, or [first, count] of its own
 *     +TEXT     a line that the base lacks
 *     .SHA1     the end, with a checksum of the result. Any further bytes are content as they stand
 *
 * Lines are handled as Latin-1, which keeps every byte.
 */

type Content = AsyncIterable<Buffer>;
type Step = string | [first: number, count: number];

/** Inside a JSON string the quote would be escaped. */
const BETWEEN_FIELDS = ',"';
const BATCH = 1 << 20;

/** For each line of `content`, the number of the base's line that it is a copy of. In rising order. */
export async function pairLines(
  content: Content,
  base: Content,
  keyOf: (line: string) => string | undefined,
): Promise<{ pairs: Map<number, number>; sharedBytes: number }> {
  const hashOf = (line: string): string =>
    createHash('sha1')
      .update(keyOf(line) ?? line, 'latin1')
      .digest('base64');
  const keys: string[] = [];
  for await (const line of linesOf(base)) if (line.endsWith('\n')) keys.push(hashOf(line));
  const places = new Map(keys.map((key, at) => [key, at] as const).reverse());

  // The longest rising run, so that one line out of its place costs only itself.
  type Link = { own: number; at: number; bytes: number; before?: Link };
  const ends: Link[] = [];
  let own = 0;
  for await (const line of linesOf(content)) {
    const [key, next] = [hashOf(line), (ends.at(-1)?.at ?? -1) + 1];
    const at = keys[next] === key ? next : places.get(key);
    if (at !== undefined && line.endsWith('\n')) {
      const length = countBelow(ends, at);
      if (ends[length]?.at !== at)
        ends[length] = { own, at, bytes: line.length, before: ends[length - 1] };
    }
    own++;
  }
  const pairs = new Map<number, number>();
  let sharedBytes = 0;
  for (let link = ends.at(-1); link; link = link.before) {
    pairs.set(link.own, link.at);
    sharedBytes += link.bytes;
  }
  return { pairs, sharedBytes };
}

/** `path` is the base's, from the folder that the delta will be in. */
export async function* encode(
  content: Content,
  base: { path: string; content: Content; pairs: Map<number, number> },
): AsyncGenerator<Buffer> {
  const lines = linesOf(base.content);
  const checksum = createHash('sha1');
  let [own, next, torn] = [0, 0, ''];
  let out = Buffer.from(`${DELTA_HEADER}${JSON.stringify(base.path)}\n`).toString('latin1');
  for await (const line of linesOf(content)) {
    const at = base.pairs.get(own++);
    if (!line.endsWith('\n')) torn = line;
    else checksum.update(line, 'latin1');
    if (torn) break;
    if (at === undefined) out += `+${line}`;
    else {
      if (at > next) out += `-${at - next}\n`;
      const old = await lineAfter(lines, at - next);
      out += line === old ? '=\n' : `~${JSON.stringify(stepsFrom(old, line))}\n`;
      next = at + 1;
    }
    if (out.length < BATCH) continue;
    yield Buffer.from(out, 'latin1');
    out = '';
  }
  await lines.return(undefined);
  yield Buffer.from(`${out}.${checksum.digest('hex')}\n${torn}`, 'latin1');
}

export async function* decode(
  delta: Content,
  open: (path: string) => Content,
): AsyncGenerator<Buffer> {
  const checksum = createHash('sha1');
  let base: AsyncGenerator<string> | undefined;
  let [skip, hasEnded, out] = [0, false, ''];
  try {
    for await (const step of linesOf(delta)) {
      if (hasEnded) out += step;
      else if (!base) base = linesOf(open(basePathIn(Buffer.from(step, 'latin1'))!));
      else if (step.startsWith('-')) skip = Number(step.slice(1));
      else if (step.startsWith('.')) {
        hasEnded = step === `.${checksum.digest('hex')}\n`;
        if (!hasEnded) break;
      } else {
        let line = step.startsWith('+') ? step.slice(1) : await lineAfter(base, skip);
        if (step.startsWith('~')) line = followed(JSON.parse(step.slice(1)) as Step[], line);
        checksum.update(line, 'latin1');
        out += line;
        skip = 0;
      }
      if (out.length < BATCH >> 2) continue;
      yield Buffer.from(out, 'latin1');
      out = '';
    }
  } finally {
    await base?.return(undefined);
  }
  if (!hasEnded) throw new Error('the copy that it shares its history with has changed');
  yield Buffer.from(out, 'latin1');
}

function stepsFrom(old: string, line: string): Step[] {
  const fields = old.split(BETWEEN_FIELDS);
  const places = new Map(fields.map((field, at) => [field, at] as const).reverse());
  const steps: Step[] = [];
  for (const field of line.split(BETWEEN_FIELDS)) {
    const last = steps.at(-1);
    if (Array.isArray(last) && fields[last[0] + last[1]] === field) last[1]++;
    else steps.push(places.has(field) ? [places.get(field)!, 1] : field);
  }
  return steps;
}

function followed(steps: Step[], old: string): string {
  const fields = old.split(BETWEEN_FIELDS);
  return steps
    .flatMap((step) => (Array.isArray(step) ? fields.slice(step[0], step[0] + step[1]) : step))
    .join(BETWEEN_FIELDS);
}

async function lineAfter(lines: AsyncGenerator<string>, skip: number): Promise<string> {
  for (let left = skip; left > 0; left--) await lines.next();
  return (await lines.next()).value ?? '';
}

/** Each with its line break, which the last may lack. */
async function* linesOf(content: Content): AsyncGenerator<string> {
  let held = '';
  for await (const chunk of content) {
    let from = 0;
    for (let to; (to = chunk.indexOf(10, from) + 1) > 0; from = to) {
      yield held + chunk.toString('latin1', from, to);
      held = '';
    }
    held += chunk.toString('latin1', from);
  }
  if (held) yield held;
}

function countBelow(ends: { at: number }[], at: number): number {
  let low = 0;
  for (let high = ends.length; low < high;) {
    const middle = (low + high) >> 1;
    if (ends[middle]!.at < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

const DELTA_HEADER = 'forkmux delta of ';

/** The base that these first bytes name, if they are a delta's. */
export function basePathIn(start: Buffer): string | undefined {
  if (start.toString('latin1', 0, DELTA_HEADER.length) !== DELTA_HEADER) return undefined;
  return parseJson(start.toString('utf8', DELTA_HEADER.length, start.indexOf(10)));
}
