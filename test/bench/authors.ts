/** Asks `why` of each labelled line, in the repositories under the folder that is given. */
import { join } from 'node:path';
import { why } from '../../scripts/lib/search/why/why.ts';
import { isHeldOut, labelledLines } from './corpus.ts';

const answers = [];
for (const labelled of labelledLines()) {
  const { repo, commit, file, line, sessions } = labelled;
  const {
    hits: [hit],
  } = await why(`${file}:${line}`, { cwd: join(process.argv[2], repo), rev: commit });
  answers.push({
    ...labelled,
    hit,
    isRight: sessions.includes(hit?.id),
    hasAuthor: sessions.some((id) => !/[012]$/.test(id)),
  });
}

function print(name, some, targets) {
  const right = some.filter(({ isRight }) => isRight).length;
  const cells = Object.entries({ precision: 'hit', recall: 'hasAuthor' }).map(([measure, key]) => {
    const count = some.filter((answer) => answer[key]).length;
    const verdict =
      targets && ` (${targets[measure]} ${right / count >= targets[measure] ? 'met' : 'MISSED'})`;
    return `${measure} ${(right / count).toFixed(3)} of ${count}${verdict ?? ''}`;
  });
  console.log(name.padEnd(28), cells.join('  '));
}

print('all lines', answers, { precision: 0.9, recall: 0.85 });
print(
  'tuning part',
  answers.filter((answer) => !isHeldOut(answer)),
);
print('held-out part', answers.filter(isHeldOut));
for (const evidence of new Set(answers.flatMap(({ hit }) => hit?.evidence ?? []))) {
  const some = answers.filter(({ hit }) => hit?.evidence === evidence);
  console.log(
    evidence.padEnd(28),
    `${some.filter(({ isRight }) => isRight).length} right of ${some.length}`,
  );
}
