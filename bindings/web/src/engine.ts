import { Context } from "./context.js";
import { choice, GltensorError } from "./errors.js";
import { Filter, type FilterOptions } from "./filter.js";
import { FramePool } from "./frames.js";
import { Driver } from "./gl/driver.js";
import { glFunctions } from "./gl/functions.js";
import { bytesOf, fetched, type LoadOptions, type Source } from "./loading.js";
import { Model, type ModelOptions } from "./model.js";
import { Resource } from "./resource.js";
import { converted, type DataType, Tensor, type TypedArray } from "./tensor.js";
import { type Canvas, Texture, type TextureOptions } from "./texture.js";
import { Heap } from "./wasm/heap.js";
import { Library } from "./wasm/library.js";
import { contextInfo, modelOptions } from "./wasm/structs.js";

export interface EngineOptions {
  /** Your own context, whose state is put back after each call. */
  gl?: WebGL2RenderingContext;
  /** Or a canvas with no context yet, which is then the quickest to draw to. With neither, it has a hidden one. */
  canvas?: Canvas;
  /** Where gltensor.wasm is, if it is not beside this script. */
  wasmUrl?: string | URL;
  /** Behaves as the poorest conformant device. */
  minimal?: boolean;
  /** Checks every WebGL call, which stalls the page. */
  debug?: boolean;
}

export interface EngineStats {
  programsCompiled: number;
  /** Textures and buffers. */
  gpuBytes: number;
  webglObjects: number;
  /** The module's memory, which never shrinks. */
  wasmBytes: number;
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

function compiledModule(url: string): Promise<WebAssembly.Module> {
  const compile = async (): Promise<WebAssembly.Module> => {
    try {
      return await WebAssembly.compile(await (await fetched(url)).arrayBuffer());
    } catch (cause) {
      modules.delete(url);
      if (!(cause instanceof WebAssembly.CompileError)) throw cause;
      throw new GltensorError(
        "bad_file",
        `${url}: it is not gltensor.wasm, or this browser is too old for it: ${cause.message}`,
        { cause },
      );
    }
  };
  const module = modules.get(url) ?? compile();
  modules.set(url, module);
  return module;
}

function newContext(canvas: Canvas = new OffscreenCanvas(1, 1)): WebGL2RenderingContext {
  const attributes = { antialias: false, depth: false, premultipliedAlpha: false };
  const gl = canvas.getContext("webgl2", attributes) as WebGL2RenderingContext | null;
  if (!gl)
    throw new GltensorError(
      "no_context",
      "this browser has no WebGL 2, or has it turned off, or the canvas has another context",
    );
  return gl;
}

export async function createEngine(options: EngineOptions = {}): Promise<Engine> {
  const gl = options.gl ?? newContext(options.canvas);
  if (!("texStorage2D" in gl)) throw new GltensorError("no_context", "the context is not WebGL 2's");
  const module = await compiledModule(String(options.wasmUrl ?? new URL("./gltensor.wasm", import.meta.url)));
  if (gl.isContextLost()) throw new GltensorError("context_lost", "the WebGL context has been lost");
  const driver = new Driver(gl, new Heap(), options.debug ?? false);
  const library = await Library.instantiate(module, driver.heap, glFunctions(driver));
  return new Engine(
    new Context(library, driver, options.gl !== undefined, options.minimal ?? false),
    !options.gl && !options.canvas,
  );
}

/** One WebGL 2 context, with the models, filters and textures that are made in it. Failures are `GltensorError`s. */
export class Engine {
  readonly #context: Context;
  readonly #pool: FramePool;
  readonly #ownsCanvas: boolean;
  readonly #listeners = new AbortController();

  /** @internal */
  constructor(context: Context, ownsCanvas: boolean) {
    [this.#context, this.#pool, this.#ownsCanvas] = [context, new FramePool(context), ownsCanvas];
    context.open();
    const onLoss = (event: Event): void => {
      event.preventDefault(); // or else the browser would not restore it
      context.close();
    };
    context.gl.canvas.addEventListener("webglcontextlost", onLoss, { signal: this.#listeners.signal });
  }

  /** Change its state only if it was given as `gl`. */
  get gl(): WebGL2RenderingContext {
    return this.#context.gl;
  }

  get renderer(): string {
    return this.#context.library.heap.text(this.#info().renderer);
  }

  get stats(): EngineStats {
    const { programsCompiled, gpuBytes } = this.#info();
    const { names, heap } = this.#context.driver;
    return { programsCompiled, gpuBytes, webglObjects: names.size, wasmBytes: heap.u8.length };
  }

  /** An ONNX or TensorFlow Lite model, or a MediaPipe bundle. */
  async loadModel(source: Source, options: ModelOptions = {}): Promise<Model> {
    const precision = choice(options.precision ?? "fp32", ["fp32", "fp16", "fp16-arithmetic"], "precision");
    const bytes = await bytesOf(source, options);
    const { library } = this.#context;
    this.#context.check();
    const handle = library.withArena((arena) => {
      const settings = modelOptions.make(arena, {
        precision,
        maxBytes: options.maxBytes ?? 0,
        member: arena.text(options.member ?? ""),
      });
      return library.get("model_load_memory", arena.copyOf(bytes), bytes.byteLength, settings);
    });
    return new Model(this.#pool, new Resource(this.#context, "model", () => handle, "lasts"));
  }

  /** What `gltensor compile` wrote. It keeps the file, to load it again after a recovery. */
  async loadPlan(source: Source, options: LoadOptions = {}): Promise<Model> {
    const bytes = await bytesOf(source, options);
    const context = this.#context;
    const make = (): number =>
      context.scope((arena) =>
        context.library.get("plan_load_memory", context.handle, arena.copyOf(bytes), bytes.byteLength),
      );
    return new Model(this.#pool, await context.compiled(() => new Resource(context, "plan", make, "remakes")));
  }

  createFilter(source: string, options: FilterOptions = {}): Filter {
    return new Filter(this.#pool, source, options);
  }

  /** A texture of zeros. */
  createTexture(options: TextureOptions): Texture {
    return new Texture(this.#context, options);
  }

  /** Borrows a 2D texture of this context, which must outlive the result. Its size and storage are trusted. */
  wrapTexture(texture: WebGLTexture, options: TextureOptions): Texture {
    if (!(texture instanceof WebGLTexture)) throw new GltensorError("invalid_argument", "that is no WebGLTexture");
    return new Texture(this.#context, options, texture);
  }

  /** An input that does not change, and so goes to the GPU only once. */
  createTensor(data: TypedArray | readonly number[], shape: readonly number[], type: DataType = "float32"): Tensor {
    return Tensor.of(this.#context, converted(data, type, "the tensor"), shape, type);
  }

  /** After `context_lost`: resolves once the browser has restored the context. Models and filters then work as before. */
  async recover(): Promise<void> {
    const context = this.#context;
    const { signal } = this.#listeners;
    if (context.gl.isContextLost() && !signal.aborted) {
      await new Promise((resolve) => {
        context.gl.canvas.addEventListener("webglcontextrestored", resolve, { once: true, signal });
        signal.addEventListener("abort", resolve);
      });
    }
    if (context.handle === 0 && !context.isDisposed && !context.gl.isContextLost()) context.open();
    context.check();
  }

  /** Frees all that was made in it. */
  dispose(): void {
    const context = this.#context;
    if (context.isDisposed) return;
    context.isDisposed = true;
    this.#listeners.abort();
    context.close();
    // A page may have only a few contexts.
    if (this.#ownsCanvas) context.gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  #info(): ReturnType<typeof contextInfo.read> {
    const context = this.#context;
    return context.scope(() => context.library.describe(contextInfo, "context_get_info", context.handle));
  }
}
