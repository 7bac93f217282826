// The structs of gltensor/c/gltensor.h, laid out as wasm32 has them.
import type { Arena, Heap } from "./heap.js";

type Scalar = "i32" | "f32" | "i64";
/** A pointer and a size are "i32". An array has its length too. */
type Field = Scalar | readonly [Scalar, number];
type Values<Fields> = { [Name in keyof Fields]: Fields[Name] extends Scalar ? number : number[] };

interface Slot {
  name: string;
  type: Scalar;
  length: number | undefined;
  offset: number;
}

const sizeOf = (type: Scalar): number => (type === "i64" ? 8 : 4);
const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

class Struct<Fields extends Record<string, Field>> {
  readonly #slots: Slot[] = [];
  readonly #size: number;

  /** The fields that follow `struct_size`. */
  constructor(fields: Fields) {
    let end = 4;
    for (const [name, field] of Object.entries(fields)) {
      const [type, length] = typeof field === "string" ? [field, undefined] : field;
      const offset = roundUp(end, sizeOf(type));
      this.#slots.push({ name, type, length, offset });
      end = offset + sizeOf(type) * (length ?? 1);
    }
    this.#size = roundUp(end, Math.max(...this.#slots.map(({ type }) => sizeOf(type))));
  }

  /** Returns its address. Fields that are left out are zero. */
  make(arena: Arena, values: Partial<Values<Fields>> = {}): number {
    const address = arena.zeros(this.#size);
    const { view } = arena.heap;
    view.setUint32(address, this.#size, true);
    for (const { name, type, length, offset } of this.#slots) {
      const numbers = [values[name] ?? []].flat().slice(0, length ?? 1) as number[];
      numbers.forEach((value, i) => {
        const at = address + offset + i * sizeOf(type);
        if (type === "i64") view.setBigInt64(at, BigInt(Math.trunc(value)), true);
        else if (type === "f32") view.setFloat32(at, value, true);
        else view.setInt32(at, value, true);
      });
    }
    return address;
  }

  read({ view }: Heap, address: number): Values<Fields> {
    const scalar = (type: Scalar, at: number): number => {
      if (type === "i64") return Number(view.getBigInt64(at, true));
      return type === "f32" ? view.getFloat32(at, true) : view.getInt32(at, true);
    };
    const entries = this.#slots.map(({ name, type, length, offset }) => {
      const element = (i: number): number => scalar(type, address + offset + i * sizeOf(type));
      return [name, length === undefined ? element(0) : Array.from({ length }, (_, i) => element(i))];
    });
    return Object.fromEntries(entries) as Values<Fields>;
  }
}

export const contextOptions = new Struct({
  kind: "i32",
  isMinimal: "i32",
  isDebug: "i32",
  parallelCompile: "i32",
  loader: "i32",
  log: "i32",
  user: "i32",
  cacheFolder: "i32",
  cacheLimit: "i64",
  pollsPrograms: "i32",
});

export const contextInfo = new Struct({
  renderer: "i32",
  version: "i32",
  maxTextureSize: "i32",
  hasHalfTargets: "i32",
  hasFloatTargets: "i32",
  hasExternalTextures: "i32",
  programsCompiled: "i64",
  gpuBytes: "i64",
});

export const textureInfo = new Struct({
  width: "i32",
  height: "i32",
  storage: "i32",
  glName: "i32",
  isLinear: "i32",
  wrap: "i32",
});

export const filterOptions = new Struct({ name: "i32", tags: "i32", tagCount: "i32" });

const tensorFields = {
  type: "i32",
  rank: "i32",
  shape: ["i64", 8],
  bytes: "i32",
  name: "i32",
  scale: "f32",
  zeroPoint: "i32",
  mean: ["f32", 4],
  deviation: ["f32", 4],
} as const;
export const tensorInfo = new Struct(tensorFields);
export type TensorInfo = Values<typeof tensorFields>;

export const pictureOptions = new Struct({ isBgr: "i32", fit: "i32" });

export const modelOptions = new Struct({ precision: "i32", maxBytes: "i64", precisionFile: "i32", member: "i32" });
