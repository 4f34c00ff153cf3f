import { MASK, maskSecrets } from '../../conversation/secrets.ts';
import { ForkmuxError } from '../../system/errors.ts';
import { parseJson } from '../../system/files.ts';
import { oneLine, plural } from '../../system/text.ts';
import { pause } from '../../system/wait.ts';
import type { Embedder, Purpose } from './embedder.ts';
import { reasonOf, request } from './network.ts';

/** OpenAI takes 2,048 texts and 300,000 tokens a request. A passage can reach 2,000 tokens. */
const BATCH = 96;
const LONGEST_WAIT = 60;
/** A chunk may hold the middle of a key, without the lines that the rules know a key by. */
const ENCODED = /(?<![\w+/-])(?=[\w+/-]*\d)(?=[\w+/-]*[A-Z])[\w+/-]{40,}/g;

interface Server {
  provider: 'openai' | 'ollama';
  model: string;
  url?: string;
  dimension?: number;
}

interface Answer {
  data?: { index: number; embedding: number[] }[];
  embeddings?: number[][];
  error?: string | { message?: string; code?: string };
}

export function openRemote(server: Server, purpose: Purpose): Embedder {
  const target = targetOf(server);
  const patience = purpose === 'query' ? { tries: 1, seconds: 5 } : { tries: 6, seconds: 120 };
  const redact = async (text: string): Promise<string> =>
    (await maskSecrets(text)).text.replace(ENCODED, MASK);
  const failure = (cause: string, cure: string): ForkmuxError =>
    new ForkmuxError(
      'embedder_failed',
      `${server.provider} at ${target.url} ${withoutKey(cause)}. ${cure}.`,
    );

  async function post(input: string[], tried = 1): Promise<Answer | undefined> {
    const retry = async (seconds: number): Promise<Answer | undefined> => {
      await pause(Math.min(seconds, LONGEST_WAIT) * 1000);
      return post(input, tried + 1);
    };
    const backOff = 2 ** tried / 8;
    let response: Response;
    let text: string;
    try {
      response = await request(target.url, {
        method: 'POST',
        // The text goes to the configured address and no other.
        redirect: 'manual',
        headers: target.headers,
        body: JSON.stringify({ model: server.model, input, dimensions: server.dimension }),
        signal: AbortSignal.timeout(patience.seconds * 1000),
      });
      text = await response.text();
    } catch (error) {
      if (tried < Math.min(patience.tries, 3)) return retry(backOff);
      throw failure(
        `does not answer: ${reasonOf(error)}`,
        'Start the server, or correct embedding.url',
      );
    }
    const answer = parseJson<Answer>(text);
    if (response.ok) return answer;

    const { status, headers } = response;
    const { message, code } =
      typeof answer?.error === 'string'
        ? { message: answer.error, code: '' }
        : (answer?.error ?? {});
    const mayPass =
      ([408, 409, 429].includes(status) || status >= 500) && code !== 'insufficient_quota';
    if (mayPass && tried < patience.tries)
      return retry(Number(headers.get('retry-after') ?? NaN) || backOff);
    throw failure(
      `answered ${status}: ${oneLine(await redact(withoutKey(String(message ?? text))), 200).replace(/\.$/, '')}`,
      cureFor(status, server),
    );
  }

  return {
    redact,
    async embed(texts) {
      const vectors: Float32Array[] = [];
      for (let from = 0; from < texts.length; from += BATCH) {
        const input = await Promise.all(texts.slice(from, from + BATCH).map(redact));
        const batch = vectorsIn(await post(input));
        if (batch.length !== input.length) {
          throw failure(
            `gave ${plural(batch.length, 'vector')} for ${plural(input.length, 'text')}`,
            'Check embedding.url and embedding.model',
          );
        }
        vectors.push(...batch);
      }
      return vectors;
    },
  };
}

function targetOf({ provider, url }: Server): { url: string; headers: Record<string, string> } {
  const headers = { 'content-type': 'application/json' };
  const under = (base: string, path: string): string =>
    `${base.includes('://') ? '' : 'http://'}${base.replace(/\/+$/, '')}${path}`;
  const { OLLAMA_URL, OLLAMA_HOST, OPENAI_BASE_URL, OPENAI_API_KEY: key } = process.env;
  if (provider === 'ollama')
    return { url: under(url || OLLAMA_URL || ollamaAddress(OLLAMA_HOST), '/api/embed'), headers };

  const base = url || OPENAI_BASE_URL;
  if (!key && !base) {
    throw new ForkmuxError(
      'embedder_failed',
      'embedding.provider is openai, but OPENAI_API_KEY is not set. Set it, or set the provider to local.',
    );
  }
  return {
    url: under(base || 'https://api.openai.com/v1', '/embeddings'),
    headers: key ? { ...headers, authorization: `Bearer ${key.trim()}` } : headers,
  };
}

/** As Ollama's own client reads `OLLAMA_HOST`: each part is optional, and only a scheme changes the port. */
export function ollamaAddress(given = ''): string {
  const host = given.trim().replace(/^["']|["']$/g, '');
  if (host.includes('://')) return host;
  const [, address = '', path] = /^([^/]*)(.*)/.exec(host)!;
  const [, name, port] = /^(\[.*\]|[^:]*)(?::(\d*))?$/.exec(address) ?? ['', `[${address}]`];
  return `${name || 'localhost'}:${port || 11434}${path}`;
}

function withoutKey(text: string): string {
  const key = process.env.OPENAI_API_KEY?.trim();
  return key ? text.replaceAll(key, MASK) : text;
}

/** Only those that are whole, so that a count tells whether the answer was. */
function vectorsIn(answer: Answer | undefined): Float32Array[] {
  const lists = Array.isArray(answer?.data)
    ? answer.data.toSorted((a, b) => a?.index - b?.index).map((item) => item?.embedding)
    : answer?.embeddings;
  if (!Array.isArray(lists)) return [];
  return lists
    .filter((list) => Array.isArray(list) && list.length > 0 && list.length === lists[0]?.length)
    .filter((list) => list.every(Number.isFinite))
    .map((list) => Float32Array.from(list));
}

function cureFor(status: number, { provider, model }: Server): string {
  if (status === 401 || status === 403) return 'Check OPENAI_API_KEY and embedding.url';
  if (status < 400) return 'Set embedding.url to the address that it redirects to';
  if (status === 404 && provider === 'ollama') return `Run ollama pull ${model}`;
  if (status === 429) return "Check the account's limits, then run forkmux index --all";
  return status >= 500
    ? 'Try forkmux index --all later'
    : 'Check embedding.model and embedding.dimension';
}
