import { ATTACHMENT, type Entry } from '../../conversation/model.ts';
import { parseJson } from '../../system/files.ts';

/** The fields that we read of an item of the model's context. */
export interface CodexItem {
  type?: string;
  role?: string;
  content?: Part[];
  call_id?: string;
  id?: string;
  name?: string;
  arguments?: unknown;
  input?: unknown;
  action?: unknown;
  output?: string | Part[] | { content?: string };
  tools?: { name?: string }[];
  internal_chat_message_metadata_passthrough?: { content_item_kinds?: string[] };
}

interface Part {
  type?: string;
  text?: string;
}

/** What Codex sends in the user's role. Newer clients label each part instead. */
const INJECTED = new RegExp(
  `^\\s*(# AGENTS\\.md instructions|</?(${[
    'environment_context',
    'user_instructions',
    'recommended_plugins',
    'skill',
    'subagent_notification',
    'turn_aborted',
    'user_action',
    'user_shell_command',
    'hook_prompt',
    'goal_context',
    'codex_internal_context',
    'image',
  ].join('|')})[ >])`,
);

/** The public record that an item is, if it is one. */
export function entryOf(item: CodexItem, withoutResults = false): Entry | undefined {
  const { type = '', role } = item;
  const callId = String(item.call_id ?? item.id ?? '');
  if (type === 'message' && (role === 'user' || role === 'assistant')) {
    const text = textOf(role === 'user' ? typedParts(item) : item.content);
    return text.trim() ? { kind: role, text } : undefined;
  }
  if (type.endsWith('_call')) {
    const given = item.arguments ?? item.input ?? item.action;
    const isJson = type === 'function_call' && typeof given === 'string';
    const input = (isJson ? parseJson(given) : undefined) ?? given;
    return { kind: 'tool_call', callId, tool: String(item.name ?? type.slice(0, -5)), input };
  }
  if (type.endsWith('_output')) {
    const text = outputOf(item);
    const failure = /^(Process exited with code|Exit code:) [1-9]/m.test(text.slice(0, 400));
    return { kind: 'tool_result', callId, text: withoutResults ? '' : text, isError: failure };
  }
  return undefined;
}

function typedParts(item: CodexItem): Part[] | undefined {
  const kinds = item.internal_chat_message_metadata_passthrough?.content_item_kinds;
  return item.content?.filter(({ text = '' }, at) => {
    const kind = kinds?.[at] ?? 'unknown';
    return (kind === 'unknown' || kind.startsWith('user.')) && !INJECTED.test(text);
  });
}

function outputOf({ output, tools = [] }: CodexItem): string {
  if (typeof output === 'string') return output;
  if (Array.isArray(output)) return textOf(output);
  return String(output?.content ?? tools.map(({ name }) => name).join('\n'));
}

const textOf = (parts: Part[] = []): string =>
  parts
    .flatMap(({ type, text }) => (type === 'input_image' ? ATTACHMENT : (text ?? [])))
    .join('\n');
