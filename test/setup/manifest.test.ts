import fs from 'node:fs';
import { subset } from 'semver';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const read = (path) => fs.readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const { engines } = JSON.parse(read('package.json'));

for (const folder of ['.', 'test/clients']) {
  const manifest = JSON.parse(read(`${folder}/package.json`));
  const packages = Object.entries(JSON.parse(read(`${folder}/package-lock.json`)).packages)
    .filter(([path]) => path)
    .map(([path, entry]) => ({ ...entry, name: path.split('node_modules/').at(-1) }));

  test(`${manifest.name}: every package runs on each Node that engines names`, () => {
    const stricter = packages.filter((each) => !subset(engines.node, each.engines?.node ?? '*'));
    assert.equal(
      stricter.map(({ name }) => name),
      [],
    );
  });

  test(`${manifest.name}: each install script is allowed or denied, as npm 12 wants`, () => {
    const scripted = packages.filter((each) => each.hasInstallScript).map(({ name }) => name);
    assert.ok(scripted.length > 0);
    assert.equal(
      scripted.filter((name) => !(name in manifest.allowScripts)),
      [],
    );
  });
}

test('the build has the licences of inlined, shared and indirect packages, and of no tool', () => {
  const sections = read('dist/THIRD-PARTY-LICENSES.txt').split(/^={80}\n/m);
  const of = (name) => sections.find((section) => section.startsWith(`${name} `));
  for (const name of ['commander', 'execa', 'cross-spawn', 'wink-nlp', 'onnxruntime-node'])
    assert.match(of(name), /Copyright[^]*Permission is hereby granted/, name);
  assert.match(of('onnxruntime-node'), 'Microsoft');
  assert.match(of('zx'), /THIRD PARTY LICENSES/);
  assert.equal(['esbuild', 'uvu', 'typescript'].filter(of), []);
});

test.run();
