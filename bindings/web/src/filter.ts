import { GltensorError } from "./errors.js";
import { type FramePool, Frames } from "./frames.js";
import { Resource } from "./resource.js";
import type { Frame, Target, Texture } from "./texture.js";
import type { Arena } from "./wasm/heap.js";
import { filterOptions } from "./wasm/structs.js";

export interface FilterOptions {
  /** For messages. */
  name?: string;
  /** The value of each `$(TAG)` in the source. */
  tags?: Record<string, string | number | boolean>;
}

/** All the components of a scalar, a vector, an array, or a matrix by columns. */
export type Uniform = number | boolean | ArrayLike<number | boolean>;

export interface FilterRunOptions {
  /** These two keep their values for later runs. */
  uniforms?: Record<string, Uniform>;
  blocks?: Record<string, ArrayBufferView>;
}

/** A GLSL ES 3.00 fragment shader that is drawn over its outputs. */
export class Filter {
  readonly #pool: FramePool;
  readonly #resource: Resource;
  // To make it again after a recovery.
  readonly #uniforms = new Map<string, number[]>();
  readonly #blocks = new Map<string, Uint8Array>();
  /** The handle that has been given those. */
  #knowsValues = 0;

  /** @internal */
  constructor(pool: FramePool, source: string, { name = "filter", tags = {} }: FilterOptions) {
    const { context } = (this.#pool = pool);
    const make = (arena: Arena): number => {
      const pairs = Object.entries(tags)
        .flat()
        .map((text) => arena.text(String(text)));
      const options = filterOptions.make(arena, {
        name: arena.text(name),
        tags: arena.words(pairs),
        tagCount: pairs.length / 2,
      });
      return context.library.get("filter_create", context.handle, arena.text(source), options);
    };
    this.#resource = new Resource(context, "filter", () => context.scope(make), "remakes");
  }

  /** Output N receives location N. It resolves when the GPU is done. The driver's compiler finds its faults in the first run. */
  async run(
    inputs: Record<string, Texture | Frame>,
    outputs: Target | Target[],
    options: FilterRunOptions = {},
  ): Promise<void> {
    const { context } = this.#pool;
    const frames = new Frames(this.#pool);
    const uniforms = new Map(
      Object.entries(options.uniforms ?? {}).map(([name, value]) => [
        name,
        typeof value === "object" ? Array.from(value, Number) : [Number(value)],
      ]),
    );
    const blocks = new Map(
      Object.entries(options.blocks ?? {}).map(([name, { buffer, byteOffset, byteLength }]) => [
        name,
        new Uint8Array(buffer, byteOffset, byteLength).slice(),
      ]),
    );
    try {
      const sources = Object.entries(inputs).map(([name, picture]) => [name, frames.source(picture)] as const);
      const targets = [outputs].flat().map((target) => frames.target(target));
      await context.compiled((arena) => {
        const handle = this.#resource.handle();
        if (handle !== this.#knowsValues) this.#send(arena, handle, this.#uniforms, this.#blocks);
        this.#knowsValues = handle;
        this.#send(arena, handle, uniforms, blocks);
        const named = arena.words(
          sources.flatMap(([name, texture]) => [arena.text(name), texture.resource.handle(context)]),
        );
        const drawn = arena.words(targets.map((texture) => texture.resource.handle(context)));
        context.library.call("filter_run", handle, named, sources.length, drawn, targets.length);
        frames.show();
      });
    } finally {
      frames.release();
    }
    await context.finished();
  }

  dispose(): void {
    this.#resource.dispose();
  }

  #send(arena: Arena, handle: number, uniforms: Map<string, number[]>, blocks: Map<string, Uint8Array>): void {
    const { library } = this.#pool.context;
    for (const [name, values] of uniforms) {
      this.#sendUniform(arena, handle, name, values);
      this.#uniforms.set(name, values);
    }
    for (const [name, bytes] of blocks) {
      library.call("filter_set_block", handle, arena.text(name), arena.copyOf(bytes), bytes.length);
      this.#blocks.set(name, bytes);
    }
  }

  /** A number has no kind of its own, so each that can hold the values is offered. They are in the C API's order. */
  #sendUniform(arena: Arena, handle: number, name: string, values: number[]): void {
    let refusal: unknown;
    for (const [kind, words] of [Float32Array, Int32Array, Uint32Array, Int32Array]
      .map((Words) => Words.from(values))
      .entries()) {
      if (kind > 0 && values.some((value, i) => value !== words[i])) continue;
      try {
        this.#pool.context.library.call(
          "filter_set_uniform",
          handle,
          arena.text(name),
          kind,
          arena.copyOf(words),
          values.length,
        );
        return;
      } catch (error) {
        if (!(error instanceof GltensorError && error.code === "type_mismatch")) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  }
}
