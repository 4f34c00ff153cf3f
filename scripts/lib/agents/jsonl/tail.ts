import { readPart, sizeOf } from '../../system/files.ts';
import { LONGEST_LINE } from './scan.ts';

/**
 * A file's lines, last first, reading no more than is asked for and at most `limit` bytes. A line
 * that is too long is skipped.
 */
export function* linesFromEnd(path: string, limit = 16_000_000): Generator<string> {
  const size = sizeOf(path);
  let lineEnd = size;
  for (
    let end = size, step = 32_768;
    end > 0 && size - end < limit;
    step = Math.min(step * 2, 1e6)
  ) {
    const start = Math.max(0, end - step);
    const part = readPart(path, start, end - start);
    for (let at = part.length; at >= 0;) {
      at = part.subarray(0, at).lastIndexOf(10);
      if (at < 0 && start > 0) break;
      const from = start + at + 1;
      if (from < lineEnd && lineEnd - from <= LONGEST_LINE) {
        yield lineEnd <= end
          ? part.toString('utf8', at + 1, lineEnd - start)
          : readPart(path, from, lineEnd - from).toString();
      }
      lineEnd = from - 1;
    }
    end = start;
  }
}
