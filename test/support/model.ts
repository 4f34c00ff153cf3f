import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { messagesApi } from './messages-api.ts';
import { responsesApi } from './responses-api.ts';

/**
 * The scripted model, on loopback. It answers "reply to: <prompt>" unless a rule says otherwise:
 *
 *   model.on(/write it/, { tool: 'Write', input: { file_path, content } }, 'Written.');
 *
 * A rule's steps answer the successive requests of one turn. A step is a text, a tool call, or a
 * function of the request that gives either; a function that waits keeps the client busy.
 * `requests` holds what was sent: `{ session, prompt, step, text, body, headers }`.
 */
export async function startModel() {
  const requests = [];
  const rules = [];
  let title = 'Scripted conversation';

  async function answer(request) {
    if (request.wantsTitle) return JSON.stringify({ title });
    if (request.side) return request.side;
    requests.push(request);
    const rule = rules.findLast(({ pattern }) => pattern.test(request.prompt));
    const step = rule?.steps[request.step] ?? `reply to: ${request.prompt.slice(0, 200)}`;
    return typeof step === 'function' ? step(request) : step;
  }

  const server = createServer(async (incoming, response) => {
    const path = incoming.url.split('?')[0];
    const api = { '/v1/messages': messagesApi, '/v1/responses': responsesApi }[path];
    if (!api || incoming.method !== 'POST') return response.writeHead(404).end();
    const body = await json(incoming).catch(() => undefined);
    if (!body) return response.writeHead(400).end();
    const request = { ...api.read(body, incoming.headers), body, headers: incoming.headers };
    const events = api.events(await answer(request), body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of events) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  // The clients have this server as their proxy too, so nothing of theirs leaves the machine.
  server.on('connect', (_request, socket) => {
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    on: (pattern, ...steps) => void rules.push({ pattern, steps }),
    /** Sets the title that Claude Code is given for each conversation. */
    entitle: (text) => void (title = text),
    /** Keeps the client busy on matching prompts until the returned function is called. */
    hold(pattern, reply = 'released') {
      let release;
      const released = new Promise((resolve) => (release = resolve));
      rules.push({ pattern, steps: [() => released.then(() => reply)] });
      return release;
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
