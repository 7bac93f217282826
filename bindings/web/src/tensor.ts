import type { Context } from "./context.js";
import { choice, GltensorError } from "./errors.js";
import { Resource } from "./resource.js";
import { type TensorInfo, tensorInfo } from "./wasm/structs.js";

/** In the order of the C API's. */
const types = ["float32", "float16", "int32", "int64", "int8", "uint8", "bool", "int16"] as const;
const arrays = [
  "Float32Array",
  "Float16Array",
  "Int32Array",
  "BigInt64Array",
  "Int8Array",
  "Uint8Array",
  "Uint8Array",
  "Int16Array",
] as const;

export type DataType = (typeof types)[number];
/** A float16 tensor's is a Float16Array. */
export type TypedArray = (ArrayBufferView & ArrayLike<number> & Iterable<number>) | BigInt64Array;

/** Row-major values. */
export interface TensorData {
  data: TypedArray;
  shape: number[];
  type: DataType;
}

/** An input or an output, as it is declared. */
export interface Port {
  name: string;
  type: DataType;
  /** A symbolic size is null. So is the shape, if even the number of axes is open. */
  shape: (number | null)[] | null;
  /** A value stands for `(value - zeroPoint) * scale`. This is applied only to pictures. */
  quantization?: { scale: number; zeroPoint: number };
}

/** @internal */
export function portOf(info: TensorInfo, name: string): Port {
  const { type, rank, shape, scale, zeroPoint } = info;
  const sizes = rank < 0 ? null : shape.slice(0, rank).map((size) => (size < 0 ? null : size));
  return {
    name,
    type: types[type] ?? "float32",
    shape: sizes,
    ...(scale !== 0 && { quantization: { scale, zeroPoint } }),
  };
}

type ArrayType = (new (buffer: ArrayBuffer) => TypedArray) & { from(values: Iterable<unknown>): TypedArray };

/** @internal */
export function arrayTypeOf(type: DataType): ArrayType {
  const name = arrays[choice(type, types, "the type")] ?? "Float32Array";
  if (!(name in globalThis)) throw new GltensorError("unsupported", `this browser has no ${name}`);
  return globalThis[name];
}

/** @internal Only floats may be rounded on the way. */
export function converted(values: TypedArray | readonly number[], type: DataType, subject: string): TypedArray {
  const Wanted = arrayTypeOf(type);
  if (values instanceof Wanted) return values;
  const refuse = (): never => {
    throw new GltensorError("type_mismatch", `${subject} is ${type}, but was given values that it cannot hold`);
  };
  if (!(Symbol.iterator in Object(values))) refuse();
  const numbers = Array.from(values as Iterable<number | bigint>, Number);
  if (type.startsWith("float")) return Wanted.from(numbers);
  if (!numbers.every(Number.isInteger)) refuse();
  const result = Wanted.from(type === "int64" ? numbers.map(BigInt) : numbers);
  return numbers.every((value, i) => value === Number(result[i])) ? result : refuse();
}

/** Values that stay on the GPU: a constant input, or an output that `keep` names. Runs take it as an input. */
export class Tensor {
  readonly type: DataType;
  readonly shape: number[];
  /** @internal */
  readonly resource: Resource;
  readonly #bytes: number;

  /** @internal It takes over the handle. */
  constructor(context: Context, handle: number, isConstant = false) {
    this.resource = new Resource(context, "tensor", () => handle, isConstant ? "lasts" : "ends");
    const info = context.library.describe(tensorInfo, "tensor_get_info", handle);
    this.type = types[info.type] ?? "float32";
    this.shape = info.shape.slice(0, info.rank);
    this.#bytes = info.bytes;
  }

  /** @internal */
  static of(context: Context, data: TypedArray, shape: readonly number[], type: DataType): Tensor {
    if (!shape.every(Number.isSafeInteger))
      throw new GltensorError("invalid_argument", `[${shape.join(", ")}] is no shape`);
    const { library } = context;
    const handle = library.withArena((arena) => {
      const info = tensorInfo.make(arena, { type: types.indexOf(type), rank: shape.length, shape: [...shape] });
      return library.get("tensor_create", info, arena.copyOf(data), data.byteLength);
    });
    return new Tensor(context, handle, true);
  }

  /** @internal Starts the values on their way, and returns whether they have come. It needs a scope. */
  poll(): boolean {
    return this.resource.context.library.get("tensor_poll", this.resource.handle()) !== 0;
  }

  /** @internal It needs a scope. */
  collect(): TensorData {
    const { library } = this.resource.context;
    const Values = arrayTypeOf(this.type);
    return library.withArena((arena) => {
      const at = arena.zeros(this.#bytes);
      library.call("tensor_read", this.resource.handle(), at, this.#bytes);
      return {
        data: new Values(library.heap.u8.slice(at, at + this.#bytes).buffer),
        shape: this.shape,
        type: this.type,
      };
    });
  }

  async read(): Promise<TensorData> {
    const { context } = this.resource;
    if (!(await context.compiled(() => this.poll()))) await context.finished();
    return context.scope(() => this.collect());
  }

  dispose(): void {
    this.resource.dispose();
  }
}
