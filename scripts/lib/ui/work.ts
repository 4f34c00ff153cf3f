import type { WorkView } from '../navigate/facts.ts';
import { listOf, oneLine, plural } from '../system/text.ts';
import type { Style } from './style.ts';

/** What is known of a fork's work, in a few words each. */
export function workFacts({ changes, check, merged, behind }: WorkView, style: Style): string[] {
  if (!changes && !check) return [];
  const paint = check?.stale ? style.dim : check?.state === 'passed' ? style.green : style.red;
  const lag =
    behind &&
    // The commit that landed its uncommitted work is nothing to catch up with.
    !(merged && behind.files === 0) &&
    (behind.commits > 0
      ? plural(behind.commits, 'commit')
      : behind.files > 0 && plural(behind.files, 'file'));
  return [
    changes &&
      changes.files > 0 &&
      `${style.green(`+${changes.insertions}`)} ${style.red(`-${changes.deletions}`)}`,
    check && paint(`check ${check.state.replace('_', ' ')}${check.stale ? ', stale' : ''}`),
    merged && style.green('merged'),
    lag && style.yellow(`${lag} behind`),
  ].filter((fact) => typeof fact === 'string');
}

/** A warning for each set of forks that have changed the same files. */
export function overlapLines(forks: (WorkView & { name: string })[], style: Style): string[] {
  const bySet = new Map<string, Set<string>>();
  for (const { name, overlaps = [] } of forks.filter((fork) => fork.overlaps?.length)) {
    for (const path of new Set(overlaps.flatMap(({ paths }) => paths))) {
      const others = overlaps
        .filter(({ paths }) => paths.includes(path))
        .map((other) => other.name);
      const names = [name, ...others].sort().map((each) => oneLine(each));
      const key = `${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;
      bySet.set(key, (bySet.get(key) ?? new Set<string>()).add(path));
    }
  }
  return Array.from(bySet, ([names, paths]) =>
    style.yellow(`! ${names} each changed ${listOf([...paths])}`),
  );
}
