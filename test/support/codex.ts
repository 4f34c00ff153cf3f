import fs from 'node:fs';
import { join } from 'node:path';
import { promptOn } from '../../scripts/lib/agents/codex/screen.ts';
import { showsWork } from '../../scripts/lib/agents/codex/title.ts';
import { parseJson, readText } from '../../scripts/lib/system/files.ts';
import { processes } from '../../scripts/lib/system/processes.ts';
import { isAlive } from './pane.ts';
import { until } from './poll.ts';
import { forkOf, nodeNamed } from './scene.ts';

/** Points Codex at the scripted model and trusts the project. `config` goes at the file's top. */
export function setUpCodex(box, config = '') {
  box.write(
    '.codex/config.toml',
    `${config}
model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "${box.model.url}/v1"
wire_api = "responses"
[projects.${JSON.stringify(box.project)}]
trust_level = "trusted"
`,
  );
}

/** forkmux installed, its hooks trusted, and Codex one turn into a thread (none if `prompt` is ''). */
export async function codexThread(
  box,
  { prompt = 'the secret word is kumquat', config, ...options } = {},
) {
  setUpCodex(box, config);
  await box.run(['install', '--yes'], { reject: true });
  const pane = await startCodex(box, options);
  await pane.trustHooks();
  if (prompt) await pane.ask(prompt);
  return pane;
}

export async function startCodex(box, { args = [], daemon = false, ...options } = {}) {
  const argv = ['codex', ...(daemon ? [] : ['--no-daemon']), ...args];
  return codexPane(box, (await box.open(argv, options)).id);
}

/** Waits for a fork's Codex to be ready, and gives its pane. */
export const codexNamed = async (box, name) =>
  codexPane(box, (await nodeNamed(box, name)).pane_id).ready();

/** Forks from the shell, and gives the pane of the fork, a Codex, once it is ready. */
export const codexForkOf = async (box, ...args) => codexPane(box, (await forkOf(box, ...args)).id);

/** A pane whose `ready` and `ask` are Codex's. */
export function codexPane(box, id) {
  const pane = box.pane(id);
  return Object.assign(pane, {
    async ready() {
      await pane.until(async () => promptOn(await pane.screen()), "Codex's prompt");
      return pane;
    },
    /** Answers a dialog. Codex drops the keys that come just after one opens. */
    async choose(label) {
      const line = new RegExp(`^(›)? +(\\d)\\. ${label.source}`, 'm');
      const [, , number] = await pane.shows(line);
      await pane.until(async () => {
        const [shown, isSelected] = (await pane.screen()).match(line) ?? [];
        if (shown) await pane.keys(isSelected ? 'Enter' : number);
        await until(async () => !(await pane.screen()).includes(shown), undefined, {
          seconds: 1,
        }).catch(() => {});
        return !line.test(await pane.screen());
      });
    },
    trustHooks: () => pane.choose(/Trust all/).then(pane.ready),
    async ask(text) {
      const earlier = box.model.requests.length;
      const sent = () =>
        box.model.requests.slice(earlier).findLast(({ prompt }) => prompt.includes(text));
      await pane.type(text);
      await turnOf(box, pane, sent);
      return sent();
    },
    /** Runs a skill, and gives what the hook answered. */
    async skill(line) {
      const answers = async () => (await pane.screen()).split('Blocked by hook').slice(1);
      const { length } = await answers();
      // The space closes the list of skills, which would take the Enter.
      await pane.type(`${line} `);
      return pane.until(async () => (await answers())[length]?.match(/^([^]*)Worked for/)?.[1]);
    },
  });
}

/** Waits for the request that `sent` finds, and then for its turn to end. */
export async function turnOf(box, pane, sent) {
  const { session, headers } = await pane.until(sent, 'a model request');
  const turn = JSON.parse(headers['x-codex-turn-metadata']).turn_id;
  const isOver = () => new RegExp(`"task_complete".*"${turn}"`).test(rolloutOf(box, session));
  await pane.until(isOver, 'the end of the turn');
  // The client hears of it a moment after the file does, and refuses some commands until then.
  await pane.until(async () => !showsWork(await pane.format('#{pane_title}')), 'an idle title');
  return sent();
}

export function rolloutOf(box, id) {
  const folder = join(box.home, '.codex/sessions');
  const name = fs.readdirSync(folder, { recursive: true }).findLast((name) => name.includes(id));
  return name ? fs.readFileSync(join(folder, name), 'utf8') : '';
}

/** Ends the daemon and its updater, which a Codex of this sandbox started and tmux does not own. */
export async function stopDaemon(box) {
  await box.killServer();
  for (const name of ['daemon-updater.pid', 'daemon.pid']) {
    const { pid } = parseJson(readText(join(box.home, '.codex/app-server-daemon', name))) ?? {};
    if (!pid || !processes.argv(pid)?.[0].startsWith(box.base)) continue;
    process.kill(pid, 'SIGKILL');
    await until(() => !isAlive(pid));
  }
}
