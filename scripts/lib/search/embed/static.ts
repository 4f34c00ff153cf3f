import { readPart } from '../../system/files.ts';
import type { Encode } from './embedder.ts';
import { type Stored, tensorsIn } from './safetensors.ts';
import type { Tokenize } from './tokenizer.ts';

const READERS: Record<string, [bytes: number, read: (data: Buffer, at: number) => number]> = {
  F64: [8, (data, at) => data.readDoubleLE(at)],
  F32: [4, (data, at) => data.readFloatLE(at)],
  F16: [2, (data, at) => halfFloat(data.readUInt16LE(at))],
  I64: [8, (data, at) => data.readInt32LE(at)],
  I32: [4, (data, at) => data.readInt32LE(at)],
  I8: [1, (data, at) => data.readInt8(at)],
};

/** A model2vec model: a text's vector is the sum of a table's rows for its tokens. */
export function openStatic(path: string, tokenize: Tokenize): Encode {
  const tensors = tensorsIn(path);
  const [embeddings, weights, mapping] = ['embeddings', 'weights', 'mapping'].map((name) => {
    const tensor = tensors.get(name);
    return tensor && rowsOf(path, tensor);
  });
  if (!embeddings) throw new Error('model.safetensors has no embeddings');

  return (text) => {
    const { ids, unknown } = tokenize(text, false);
    const sum = new Float32Array(embeddings(0).length);
    for (const id of ids) {
      if (id === unknown) continue;
      const row = embeddings(mapping?.(id)[0] ?? id);
      const weight = weights?.(id)[0] ?? 1;
      for (let at = 0; at < sum.length; at++) sum[at]! += row[at]! * weight;
    }
    return sum;
  };
}

/** A row is read when it is first needed, since a query needs only a few. */
function rowsOf(path: string, { dtype, shape, offset }: Stored): (row: number) => Float32Array {
  const reader = READERS[dtype];
  if (!reader) throw new Error(`model.safetensors holds numbers of the type ${dtype}`);
  const [bytes, read] = reader;
  const length = shape[1] ?? 1;
  const rows = new Map<number, Float32Array>();
  return (row) => {
    if (!rows.has(row)) {
      if (row >= shape[0]!) throw new Error('tokenizer.json belongs to another model');
      const data = readPart(path, offset + row * length * bytes, length * bytes);
      rows.set(
        row,
        new Float32Array(length).map((_, at) => read(data, at * bytes)),
      );
    }
    return rows.get(row)!;
  };
}

function halfFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const size = exponent ? (1024 + (bits & 1023)) * 2 ** (exponent - 25) : (bits & 1023) * 2 ** -24;
  return bits >> 15 ? -size : size;
}
