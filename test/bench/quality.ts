/** Asks the corpus's queries of the index that the environment names, as `detect` does. */
import { loadConfig } from '../../scripts/lib/config/load.ts';
import { rank } from '../../scripts/lib/search/query/rank.ts';
import { scopeOf } from '../../scripts/lib/search/query/scope.ts';
import { termsOf } from '../../scripts/lib/search/query/terms.ts';
import { Index } from '../../scripts/lib/search/store/database.ts';
import { openMeaning } from '../../scripts/lib/search/vectors/meaning.ts';
import { isHeldOut, queries } from './corpus.ts';
import { NONSENSE, UNRELATED } from './unanswerable.ts';

const TARGETS = { 'reworded@1': 0.5, 'reworded@5': 0.75, 'verbatim@1': 0.95 };

const index = new Index();
const scope = scopeOf(index, {});
const findNear = await openMeaning(index, loadConfig().embedding);

async function hitsFor(query) {
  const [terms, near] = [termsOf(query), await findNear(query, 1)];
  const hits = (evidence) => rank(index, { ...evidence, scope }, {});
  return {
    keywords: hits({ terms }),
    vectors: hits({ terms: [], near }),
    fusion: hits({ terms, near }),
  };
}

const answers = [];
for (const query of queries()) answers.push({ ...query, hits: await hitsFor(query.query) });

function figures(method, { heldOut, withForks } = {}) {
  const rate = (isVerbatim, k) => {
    const asked = answers
      .filter(({ verbatim }) => verbatim === isVerbatim)
      .filter((answer) => heldOut === undefined || isHeldOut(answer) === heldOut);
    const found = asked.filter(({ hits, sessions }) =>
      hits[method]
        .slice(0, k)
        .flatMap((hit) => [hit, ...(withForks ? hit.forks : [])])
        .some(({ id }) => sessions.includes(id)),
    );
    return found.length / asked.length;
  };
  return {
    'reworded@1': rate(false, 1),
    'reworded@5': rate(false, 5),
    'verbatim@1': rate(true, 1),
  };
}

function print(name, rates, targets) {
  const cells = Object.entries(rates).map(([measure, rate]) => {
    const verdict =
      targets && ` (${targets[measure]} ${rate >= targets[measure] ? 'met' : 'MISSED'})`;
    return `${measure} ${rate.toFixed(3)}${verdict ?? ''}`;
  });
  console.log(name.padEnd(28), cells.join('  '));
}

print('keywords', figures('keywords'));
print('vectors', figures('vectors'));
print('fusion', figures('fusion'), TARGETS);
for (const method of ['keywords', 'fusion']) {
  print(`${method}, tuning part`, figures(method, { heldOut: false }));
  print(`${method}, held-out part`, figures(method, { heldOut: true }));
}
print('fusion, with folded forks', figures('fusion', { withForks: true }));

for (const [name, texts] of Object.entries({ nonsense: NONSENSE, unrelated: UNRELATED })) {
  const all = [];
  for (const text of texts) all.push(await hitsFor(text));
  const counts = Object.keys(all[0]).map(
    (method) => `${method} ${all.filter((hits) => hits[method].length > 0).length}`,
  );
  console.log(`${name} with a hit, of ${texts.length}`.padEnd(28), counts.join('  '));
}
index.close();
