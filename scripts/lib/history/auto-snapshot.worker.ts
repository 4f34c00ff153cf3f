import { json } from 'node:stream/consumers';
import { print } from '../system/output.ts';
import { autoSnapshot, type Prompted } from './auto-snapshot.ts';

/** The hook sends the prompt on standard input, and holds it until a line comes back. */
export async function main(): Promise<void> {
  await autoSnapshot((await json(process.stdin)) as Prompted, () => print(1, 'saved'));
}
