import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isObject } from '../../system/files.ts';
import { processes } from '../../system/processes.ts';
import type { Launch } from '../../tree/node.ts';
import { words } from '../arguments.ts';

const LONG: Record<string, string> = {
  '-a': '--ask-for-approval',
  '-C': '--cd',
  '-c': '--config',
  '-i': '--image',
  '-m': '--model',
  '-p': '--profile',
  '-s': '--sandbox',
  '--yolo': '--dangerously-bypass-approvals-and-sandbox',
};
const WITH_VALUE = words(`
  --add-dir --ask-for-approval --cd --config --disable --enable --env --image --local-provider
  --model --profile --remote --remote-auth-token-env --sandbox`);
/** What a thread's own record of its settings does not cover. */
const INHERITED = words(`
  --dangerously-bypass-hook-trust --disable --enable --local-provider --no-alt-screen --oss
  --profile --search --strict-config`);

/** What a fork takes from its parent's command line. Permission flags become `--config` values. */
export function launchFromArgv(
  argv: string[],
  cwd: string,
  { joined = processes.joinsWords } = {},
): Launch {
  const launch: Launch = { options: [] };
  const configure = (key: string, value: unknown): void => {
    launch.options = withConfig(launch.options, { [key]: value });
  };
  for (const [flag, given = ''] of optionsIn(argv)) {
    const value = joined ? withoutPrompt(flag, given, cwd) : given;
    if (flag === '--model') launch.model = value;
    else if (flag === '--sandbox') launch.permissionMode = value;
    else if (flag === '--ask-for-approval') configure('approval_policy', value);
    else if (flag === '--add-dir') launch.options.push(flag, resolve(cwd, value));
    else if (flag === '--config') launch.options.push(flag, value);
    else if (INHERITED.has(flag)) launch.options.push(flag, ...(value ? [value] : []));
    else if (flag === '--dangerously-bypass-approvals-and-sandbox') {
      launch.permissionMode = 'danger-full-access';
      configure('approval_policy', 'never');
    }
  }
  return launch;
}

/** Where words have run together, the last option's value goes on into the prompt. */
function withoutPrompt(flag: string, text: string, cwd: string): string {
  if (flag === '--config') return /^[^=]*=(".*"|'.*'|\[.*\]|\{.*\}|\S*)/s.exec(text)?.[0] ?? text;
  const starts = Array.from(text.matchAll(/ |$/g), ({ index }) => text.slice(0, index));
  return (
    (flag === '--add-dir' && starts.findLast((path) => existsSync(resolve(cwd, path)))) ||
    starts[0]!
  );
}

/** The options that say where a thread's text is sent, which may be a model on this machine. */
export function serviceOf({ model, options }: Launch): string[] {
  const isService = (flag: string, value = ''): boolean =>
    flag === '--config'
      ? /^(model_provider|oss_provider|\w+_base_url)/.test(value)
      : ['--local-provider', '--oss', '--profile'].includes(flag);
  return [
    ...without(options, (...option) => !isService(...option)),
    ...(model ? ['--model', model] : []),
  ];
}

/** Each option by its long name, with its value if it takes one. */
export function* optionsIn(argv: string[]): Generator<[flag: string, value: string | undefined]> {
  for (let at = 0; at < argv.length && argv[at] !== '--'; at++) {
    const [, name, joined] = argv[at]!.match(/^(--[\w-]+(?==|$)|-[a-zA-Z])=?(.+)?$/s) ?? [];
    if (!name) continue;
    const flag = LONG[name] ?? name;
    yield [flag, WITH_VALUE.has(flag) ? (joined ?? argv[++at]) : undefined];
  }
}

/** Options with these settings in place of any that they had. Undefined only removes one. */
export function withConfig(options: string[], settings: Record<string, unknown>): string[] {
  const added = Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .flatMap(([key, value]) => ['--config', `${key}=${toml(value)}`]);
  const isReplaced = (flag: string, value = ''): boolean =>
    flag === '--config' && Object.hasOwn(settings, value.split('=')[0]!.trim());
  return [...without(options, isReplaced), ...added];
}

export function without(
  options: string[],
  isUnwanted: (flag: string, value?: string) => boolean,
): string[] {
  return [...optionsIn(options)]
    .filter((option) => !isUnwanted(...option))
    .flatMap(([flag, value]) => (value === undefined ? [flag] : [flag, value]));
}

/** A setting's value as it stands in the options, without quotes. */
export function configValue(options: string[], key: string): string | undefined {
  const pair = options.findLast((option) => option.startsWith(`${key}=`));
  return pair?.slice(key.length + 1).replace(/^"(.*)"$/, '$1');
}

function toml(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${key}=${toml(inner)}`);
  return `{${pairs.join(',')}}`;
}
