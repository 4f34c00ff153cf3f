import { readTree } from '../tree/file.ts';
import { noteWork } from './note-facts.ts';

export async function main(ids: string[]): Promise<void> {
  const { tree } = readTree();
  for (const id of ids) if (tree.has(id)) await noteWork(tree.get(id)!);
}
