import type { Context } from "./context.js";
import { choice, GltensorError } from "./errors.js";
import { type FramePool, Frames } from "./frames.js";
import type { LoadOptions } from "./loading.js";
import type { Resource } from "./resource.js";
import { converted, type Port, portOf, Tensor, type TensorData, type TypedArray } from "./tensor.js";
import { type Frame, sizeOf, type Target, Texture } from "./texture.js";
import type { Arena } from "./wasm/heap.js";
import { pictureOptions, type TensorInfo, tensorInfo } from "./wasm/structs.js";

export interface ModelOptions extends LoadOptions {
  /** How float32 is stored between layers. "fp16-arithmetic" multiplies halves too, which suits phones. */
  precision?: "fp32" | "fp16" | "fp16-arithmetic";
  /** The GPU memory to stay within, by running in tiles. */
  maxBytes?: number;
  /** Which model of a MediaPipe bundle. */
  member?: string;
}

/** How a model sees a picture: as `(pixel - mean) / std`, with pixels from 0 to 255. */
export interface PictureOptions {
  /** With neither, those that the model states apply, or else floats run from 0 to 1. */
  mean?: number | number[];
  std?: number | number[];
  bgr?: boolean;
  /** How an input takes the model's shape. An output undoes it. */
  fit?: "stretch" | "crop" | "pad";
}

export interface Picture<Of = Texture | Frame> extends PictureOptions {
  picture: Of;
}

type Values = TypedArray | readonly number[];
/** Values alone take the input's shape. A picture is fitted to the input on the GPU; `shape` then fixes symbolic sizes. */
export type Input =
  | Values
  | { data: Values; shape: readonly number[] }
  | Tensor
  | Texture
  | Frame
  | (Picture & { shape?: readonly number[] });

export interface RunOptions<Kept extends string = never> {
  /** Outputs that are pictures or masks, and where to draw them. They are left out of the result. */
  into?: Record<string, Target | Picture<Target>>;
  /** Outputs that stay on the GPU, such as the state for the next run. Dispose of each. */
  keep?: readonly Kept[];
}

interface DeclaredPort {
  port: Port;
  info: TensorInfo;
}
type PlacedPicture = PictureOptions & { texture: Texture; shape?: readonly number[] };

/** The shape of so many values, if the port leaves only one size open besides its batch. */
function shapeFor(port: Port, count: number): number[] {
  const open = port.shape?.filter((size) => size === null).length ?? 0;
  const sizes = (port.shape ?? [null]).map((size, axis) => (axis === 0 && open > 1 ? (size ?? 1) : size));
  const known = sizes.reduce<number>((product, size) => product * (size ?? 1), 1);
  if (sizes.indexOf(null) !== sizes.lastIndexOf(null) || (known > 0 && count % known !== 0)) {
    throw new GltensorError(
      "shape_mismatch",
      `input "${port.name}" is ${JSON.stringify(port.shape)}, and has ${count} values; give { data, shape }`,
    );
  }
  return sizes.map((size) => size ?? count / known);
}

/** The two structs that say how a picture is converted. */
function conversion(
  arena: Arena,
  { info }: DeclaredPort,
  { mean, std, bgr, fit, shape }: PlacedPicture,
): [number, number] {
  const forEachChannel = (values: number | number[], absent: number): number[] =>
    Array.from({ length: 4 }, (_, i) =>
      typeof values === "number" ? values : (values[values.length === 1 ? 0 : i] ?? absent),
    );
  const range =
    (mean ?? std) === undefined ? {} : { mean: forEachChannel(mean ?? 0, 0), deviation: forEachChannel(std ?? 1, 1) };
  return [
    tensorInfo.make(arena, { ...info, ...range, ...(shape && { rank: shape.length, shape: [...shape] }) }),
    pictureOptions.make(arena, {
      isBgr: Number(bgr ?? false),
      fit: choice(fit ?? "stretch", ["stretch", "crop", "pad"], "fit"),
    }),
  ];
}

/** A model or a saved plan. */
export class Model {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly #pool: FramePool;
  readonly #context: Context;
  readonly #resource: Resource;
  readonly #inputs: DeclaredPort[];
  readonly #outputs: DeclaredPort[];

  /** @internal */
  constructor(pool: FramePool, resource: Resource) {
    [this.#pool, this.#context, this.#resource] = [pool, pool.context, resource];
    const { library } = pool.context;
    const counts = library.withArena((arena) => {
      const at = arena.zeros(8);
      library.call(`${resource.kind}_get_counts`, resource.handle(), at, at + 4);
      return { input: library.heap.word(at), output: library.heap.word(at + 4) };
    });
    const declared = (side: "input" | "output"): DeclaredPort[] =>
      Array.from({ length: counts[side] }, (_, index) => {
        const info = library.describe(tensorInfo, `${resource.kind}_get_${side}`, resource.handle(), index);
        // A plan that is made again has its names elsewhere.
        return { port: portOf(info, library.heap.text(info.name)), info: { ...info, name: 0 } };
      });
    [this.#inputs, this.#outputs] = [declared("input"), declared("output")];
    this.inputs = this.#inputs.map(({ port }) => port);
    this.outputs = this.#outputs.map(({ port }) => port);
  }

  /**
   * Takes the inputs by name, and resolves to the outputs when the GPU is done. The inputs are copied before it returns,
   * apart from textures and tensors. The first run for a set of shapes compiles.
   */
  async run<Kept extends string = never>(
    inputs: Record<string, Input>,
    { into = {}, keep = [] }: RunOptions<Kept> = {},
  ): Promise<Record<Kept, Tensor> & Record<string, TensorData>> {
    this.#checkNames("input", this.inputs, Object.keys(inputs));
    this.#checkNames("output", this.outputs, [...Object.keys(into), ...keep]);
    const frames = new Frames(this.#pool);
    const temporary = new Set<Tensor>();
    try {
      const operands = this.inputs.map((port) => this.#operand(port, inputs[port.name], frames, temporary));
      const targets = new Map(
        Object.entries(into).map(([name, target]) => {
          const options = "picture" in target ? target : { picture: target };
          return [name, { ...options, texture: frames.target(options.picture) }];
        }),
      );
      const isKept = (name: string): boolean => (keep as readonly string[]).includes(name);
      const results = await this.#context.compiled((arena) => {
        const named = this.#start(arena, operands, targets, temporary).filter(
          ([name]) => isKept(name) || !targets.has(name),
        );
        for (const [name, tensor] of named) if (!isKept(name)) tensor.poll();
        frames.show();
        return named;
      });
      frames.release();
      await this.#context.finished();
      const collect = (): (readonly [string, Tensor | TensorData])[] =>
        results.map(([name, tensor]) => [name, isKept(name) ? tensor : tensor.collect()] as const);
      const outputs = results.every(([name]) => isKept(name)) ? results : this.#context.scope(collect);
      for (const [name, tensor] of results) if (isKept(name)) temporary.delete(tensor);
      return Object.fromEntries<Tensor | TensorData>(outputs) as Record<Kept, Tensor> & Record<string, TensorData>;
    } finally {
      frames.release();
      for (const tensor of temporary) tensor.dispose();
    }
  }

  dispose(): void {
    this.#resource.dispose();
  }

  #checkNames(side: string, ports: readonly Port[], given: string[]): void {
    const names = ports.map(({ name }) => name);
    const unknown = given.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new GltensorError("unknown_name", `the model has no ${side} "${unknown}"; it has ${JSON.stringify(names)}`);
  }

  #operand(port: Port, input: Input | undefined, frames: Frames, temporary: Set<Tensor>): Tensor | PlacedPicture {
    if (typeof input !== "object") throw new GltensorError("unbound", `input "${port.name}" is missing`);
    if (input instanceof Tensor) return input;
    if (input instanceof Texture || sizeOf(input)) return { texture: frames.source(input as Texture | Frame) };
    if ("picture" in input) return { ...input, texture: frames.source(input.picture) };
    const given = input as Values | { data: Values; shape: readonly number[] };
    const data = converted("shape" in given ? given.data : given, port.type, `input "${port.name}"`);
    const tensor = Tensor.of(
      this.#context,
      data,
      "shape" in given ? given.shape : shapeFor(port, data.length),
      port.type,
    );
    temporary.add(tensor);
    return tensor;
  }

  /** Hands the GPU the whole run, and returns each output with its name. */
  #start(
    arena: Arena,
    operands: (Tensor | PlacedPicture)[],
    targets: Map<string, PlacedPicture>,
    temporary: Set<Tensor>,
  ): [string, Tensor][] {
    const context = this.#context;
    const { library } = context;
    const own = (handle: number): Tensor => {
      const tensor = new Tensor(context, handle);
      temporary.add(tensor);
      return tensor;
    };
    const given = this.#inputs.map((declared, i) => {
      const operand = operands[i] as Tensor | PlacedPicture;
      if (operand instanceof Tensor) return operand.resource.handle(context);
      return own(
        library.get(
          "tensor_from_texture",
          operand.texture.resource.handle(context),
          ...conversion(arena, declared, operand),
        ),
      ).resource.handle();
    });
    const { kind } = this.#resource;
    const results = arena.zeros(4 * this.outputs.length);
    const where = kind === "model" ? [context.handle] : [];
    library.call(
      `${kind}_run`,
      this.#resource.handle(),
      ...where,
      arena.words(given),
      given.length,
      results,
      this.outputs.length,
    );
    const outputs = this.#outputs.map((declared, i) => [declared, own(library.heap.word(results + 4 * i))] as const);
    for (const [declared, tensor] of outputs) {
      const target = targets.get(declared.port.name);
      if (target)
        library.call(
          "tensor_to_texture",
          tensor.resource.handle(),
          ...conversion(arena, declared, target),
          target.texture.resource.handle(context),
        );
    }
    return outputs.map(([{ port }, tensor]) => [port.name, tensor]);
  }
}
