// Test cases, as tools/pack-cases.ts writes them.
import type { DataType, Engine, ModelOptions, TensorData, TypedArray } from "gltensor";

export interface StoredTensor {
  file: string;
  type: DataType;
  shape: number[];
}

export interface Case {
  name: string;
  model: string;
  sets: { inputs: StoredTensor[]; outputs: StoredTensor[] }[];
}

const arrays = {
  float32: "Float32Array",
  float16: "Float16Array",
  int32: "Int32Array",
  int64: "BigInt64Array",
  int8: "Int8Array",
  uint8: "Uint8Array",
  bool: "Uint8Array",
  int16: "Int16Array",
} as const;

export async function casesIn(folder: string): Promise<Case[]> {
  return (await (await fetch(`${folder}/index.json`)).json()) as Case[];
}

export async function loadTensor(folder: string, { file, type, shape }: StoredTensor): Promise<TensorData> {
  const Values = globalThis[arrays[type]] as unknown as new (bytes: ArrayBuffer) => TypedArray;
  return { type, shape, data: new Values(await (await fetch(`${folder}/${file}`)).arrayBuffer()) };
}

/** The relative L2 error. It is infinite if a shape, a type, a NaN, an infinity or an integer that is no level differs. */
function errorOf(found: TensorData | undefined, expected: TensorData): number {
  if (found?.type !== expected.type || found.shape.join() !== expected.shape.join()) return Infinity;
  const mayBeNear = /float|int8|int16/.test(found.type);
  let [error, size] = [0, 0];
  for (let i = 0; i < expected.data.length; i++) {
    const [a, b] = [Number(found.data[i]), Number(expected.data[i])];
    if (Number.isFinite(b)) size += b * b;
    if (mayBeNear ? Object.is(a, b) : found.data[i] === expected.data[i]) continue;
    if (!mayBeNear || !Number.isFinite(a - b)) return Infinity;
    error += (a - b) ** 2;
  }
  return error === 0 ? 0 : Math.sqrt(error / size);
}

/** Runs a case, and returns the error of its worst output. */
export async function checkCase(
  engine: Engine,
  folder: string,
  { model: file, sets }: Case,
  options: ModelOptions = {},
): Promise<number> {
  const model = await engine.loadModel(`${folder}/${file}`, options);
  try {
    let worst = 0;
    for (const set of sets) {
      const load = (tensors: StoredTensor[]): Promise<TensorData[]> =>
        Promise.all(tensors.map((tensor) => loadTensor(folder, tensor)));
      const [inputs, expected] = [await load(set.inputs), await load(set.outputs)];
      const found = await model.run(Object.fromEntries(inputs.map((input, i) => [model.inputs[i]?.name ?? "", input])));
      worst = Math.max(worst, ...expected.map((output, i) => errorOf(found[model.outputs[i]?.name ?? ""], output)));
    }
    return worst;
  } finally {
    model.dispose();
  }
}
