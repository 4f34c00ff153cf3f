import { availableParallelism, loadavg } from 'node:os';
import type * as Onnx from 'onnxruntime-node';
import { ForkmuxError, messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import type { Encode, Purpose } from './embedder.ts';
import type { Tokenize } from './tokenizer.ts';

/** Sentence models are trained on no more, and attention grows with its square. */
const MOST_TOKENS = 256;

/** Runs an ONNX model, given as a path or as bytes, and pools its tokens. */
export async function openTransformer(
  graph: string | Uint8Array,
  tokenize: Tokenize,
  purpose: Purpose,
): Promise<Encode> {
  const onnx = await loadRuntime();
  const session = await onnx.InferenceSession.create(graph as string, {
    graphOptimizationLevel: purpose === 'query' ? 'disabled' : 'all',
    intraOpNumThreads: purpose === 'foreground' ? idleCores() : 1,
    logSeverityLevel: 4,
  });

  // One text at a time: a batch is no faster, and would change a quantised model's results.
  return async (text) => {
    const { ids } = tokenize(text);
    if (ids.length > MOST_TOKENS) ids.splice(MOST_TOKENS - 1, ids.length - MOST_TOKENS);
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      position_ids: ids.map((_, at) => at),
    };
    const feeds = session.inputNames.map((name) => {
      const values = BigInt64Array.from(inputs[name] ?? ids.map(() => 0), BigInt);
      return [name, new onnx.Tensor('int64', values, [1, ids.length])];
    });
    const output = await session.run(Object.fromEntries(feeds));
    return sumOfTokens(output[session.outputNames[0]!]!);
  };
}

export async function loadRuntime(): Promise<typeof Onnx> {
  try {
    return await import('onnxruntime-node');
  } catch (error) {
    const cause = oneLine(messageOf(error).split('\n')[0]!);
    throw new ForkmuxError(
      'model_unavailable',
      `onnxruntime-node does not load here (${cause}). Keyword search works without it. Reinstall forkmux with its optional packages, or set embedding.provider to ollama.`,
    );
  }
}

/** The runtime's threads spin while they wait for each other, so on busy cores one is faster. */
function idleCores(): number {
  return Math.max(1, Math.min(Math.round(availableParallelism() - loadavg()[0]!), 4));
}

/** Mean pooling, but for a scale that normalising removes. */
function sumOfTokens({ data, dims }: Onnx.Tensor): Float32Array {
  const states = data as Float32Array;
  const sum = new Float32Array(dims.at(-1)!);
  for (let from = 0; from < states.length; from += sum.length) {
    for (let at = 0; at < sum.length; at++) sum[at]! += states[from + at]!;
  }
  return sum;
}
