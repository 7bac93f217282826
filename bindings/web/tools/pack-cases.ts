// usage: node pack-cases.ts FOLDER CASE_DIR...
// Writes test cases as a page reads them: index.json, each model, and each tensor's bare values.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import type { DataType } from "gltensor";
import protobuf from "protobufjs";

import type { Case, StoredTensor } from "../demo/cases.ts";

type Decoded = Omit<StoredTensor, "file"> & { bytes: Uint8Array };

const tensorProto = protobuf
  .parse("message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional bytes raw = 9; }")
  .root.lookupType("Tensor");
const onnxTypes: Record<number, DataType> = {
  1: "float32",
  2: "uint8",
  3: "int8",
  5: "int16",
  6: "int32",
  7: "int64",
  9: "bool",
  10: "float16",
};
const numpyTypes: Record<string, DataType> = {
  f4: "float32",
  f2: "float16",
  i4: "int32",
  i8: "int64",
  i1: "int8",
  u1: "uint8",
  b1: "bool",
  i2: "int16",
};

function known(type: DataType | undefined, file: string): DataType {
  if (!type) throw new Error(`${file}: no tensor has its type, or it is not row-major`);
  return type;
}

function decoded(file: string): Decoded {
  const bytes = readFileSync(file);
  if (file.endsWith(".pb")) {
    const { dims, type, raw } = tensorProto.decode(bytes) as unknown as {
      dims: unknown[];
      type: number;
      raw: Uint8Array;
    };
    return { type: known(onnxTypes[type], file), shape: dims.map(Number), bytes: Uint8Array.from(raw) };
  }
  const start = 10 + bytes.readUInt16LE(8);
  const [, type = "", sizes = ""] = /'[<|](\w+)'.*False.*\((.*)\)/.exec(bytes.toString("latin1", 10, start)) ?? [];
  return {
    type: known(numpyTypes[type], file),
    shape: (sizes.match(/\d+/g) ?? []).map(Number),
    bytes: bytes.subarray(start),
  };
}

const [folder = ".", ...sources] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
const cases = sources.map((source): Case => {
  const name = `${basename(dirname(source))}-${basename(source)}`;
  const model = existsSync(join(source, "model.tflite")) ? "model.tflite" : "model.onnx";
  copyFileSync(join(source, model), join(folder, `${name}-${model}`));
  const stored = (set: string, side: string): StoredTensor[] => {
    const tensors: StoredTensor[] = [];
    for (;;) {
      const stem = `${side}_${tensors.length}`;
      const path = [".pb", ".npy"].map((ending) => join(source, set, stem + ending)).find((path) => existsSync(path));
      if (!path) return tensors;
      const { bytes, ...tensor } = decoded(path);
      const file = `${name}-${set}-${stem}.bin`;
      writeFileSync(join(folder, file), bytes);
      tensors.push({ ...tensor, file });
    }
  };
  const sets = readdirSync(source).filter((entry) => entry.startsWith("test_data_set_"));
  return {
    name,
    model: `${name}-${model}`,
    sets: sets.map((set) => ({ inputs: stored(set, "input"), outputs: stored(set, "output") })),
  };
});
writeFileSync(join(folder, "index.json"), JSON.stringify(cases));
