import { followEvent, type Happening } from './record.ts';

/** Takes events on standard input, one a line, as they come. */
export async function main(): Promise<void> {
  let rest = '';
  for await (const text of process.stdin.setEncoding('utf8')) {
    const lines = (rest + text).split('\n');
    rest = lines.pop()!;
    for (const line of lines) await followEvent(JSON.parse(line) as Happening);
  }
}
