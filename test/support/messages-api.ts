import { randomUUID } from 'node:crypto';

/** The part of the Messages API that Claude Code needs. */
export const messagesApi = {
  read(body, headers) {
    const said = body.messages.filter(({ role }) => role !== 'system');
    const last = said.findLastIndex((message) => message.role === 'user' && typed(message));
    return {
      session: headers['x-claude-code-session-id'],
      prompt: last < 0 ? '' : typed(said[last]),
      step: said.slice(last + 1).filter(({ role }) => role === 'assistant').length,
      text: body.messages.flatMap(texts).join('\n'),
      wantsTitle: isTitleRequest(body),
    };
  },

  events(reply, body) {
    const [block, delta] = reply.tool
      ? [
          { type: 'tool_use', id: `toolu_${randomUUID()}`, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: reply },
        ];
    const usage = { input_tokens: 100, output_tokens: 20 };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', content: [] };
    return [
      { type: 'message_start', message: { ...message, model: body.model, usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: reply.tool ? 'tool_use' : 'end_turn' },
        usage,
      },
      { type: 'message_stop' },
    ];
  },
};

const isTitleRequest = (body) => !body.tools?.length && /title/i.test(JSON.stringify(body.system));

const blocks = ({ content = [] }) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const texts = (message) =>
  blocks(message).flatMap((block) => {
    if (block.type === 'tool_result') return texts(block);
    return block.type === 'tool_use' ? JSON.stringify(block.input) : (block.text ?? []);
  });

const typed = (message) =>
  blocks(message).findLast(({ text }) => text && !text.startsWith('<system-reminder>'))?.text;
