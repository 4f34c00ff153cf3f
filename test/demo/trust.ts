import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withServer } from '../../scripts/lib/agents/codex/server.ts';
import { CHECK } from './project.ts';

/** Answers beforehand what either client would ask about edits, folders and the installed hooks. */
export async function trustAll(box, otherFolders) {
  const path = join(box.claudeHome, 'settings.json');
  const permissions = { defaultMode: 'acceptEdits', allow: [`Bash(${CHECK})`] };
  box.write(path, { ...JSON.parse(readFileSync(path, 'utf8')), permissions });
  otherFolders.forEach(box.trust);

  const codex = { program: join(box.bin, 'codex'), options: [], env: box.env };
  const { data } = await withServer(codex, (call) => call('hooks/list', { cwds: [box.project] }));
  const tables = [
    ...otherFolders.map((folder) => `[projects."${folder}"]\ntrust_level = "trusted"\n`),
    ...data[0].hooks.map(
      ({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
    ),
  ];
  appendFileSync(join(box.home, '.codex/config.toml'), tables.join(''));
}
