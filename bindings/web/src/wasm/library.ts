import { errorFor, GltensorError } from "../errors.js";
import { Arena, type Heap } from "./heap.js";

type Exports = Parameters<Heap["attach"]>[0] & Record<string, (...values: number[]) => number>;
interface Readable<T> {
  make(arena: Arena): number;
  read(heap: Heap, address: number): T;
}

/** What the C library asks of a system: a clock and random numbers. There are no files, and no environment. */
function systemCalls(heap: Heap): WebAssembly.ModuleImports {
  const unsupported = 52;
  const calls: Record<string, unknown> = {
    emscripten_notify_memory_growth: () => {
      heap.refresh();
    },
    clock_time_get: (_clock: number, _precision: bigint, at: number) => {
      heap.view.setBigUint64(at, BigInt(Math.round(performance.now() * 1e6)), true);
      return 0;
    },
    environ_sizes_get: (count: number, bytes: number) => (heap.u32[count / 4] = heap.u32[bytes / 4] = 0),
    environ_get: () => 0,
  };
  return new Proxy({}, { get: (_, name: string) => calls[name] ?? (() => unsupported) });
}

/** One instance of the C API. Its functions are named without "glt_". */
export class Library {
  readonly #exports: Exports;

  private constructor(
    readonly heap: Heap,
    instance: WebAssembly.Instance,
  ) {
    this.#exports = instance.exports as Exports;
    heap.attach(this.#exports);
    this.#exports._initialize?.();
  }

  static async instantiate(module: WebAssembly.Module, heap: Heap, gl: WebAssembly.ModuleImports): Promise<Library> {
    const system = systemCalls(heap);
    return new Library(
      heap,
      await WebAssembly.instantiate(module, { gl, env: system, wasi_snapshot_preview1: system }),
    );
  }

  /** Throws for a status that is not `GLT_OK`. */
  call(name: string, ...values: number[]): void {
    const status = this.#invoke(name, values);
    if (status !== 0) throw errorFor(status, this.heap.text(this.#invoke("last_error", [])));
  }

  /** Calls a function whose last argument receives a word, such as a handle, and returns that. */
  get(name: string, ...values: number[]): number {
    return this.withArena((arena) => {
      const result = arena.zeros(4);
      this.call(name, ...values, result);
      return this.heap.word(result);
    });
  }

  /** The same for a struct. */
  describe<T>(struct: Readable<T>, name: string, ...values: number[]): T {
    return this.withArena((arena) => {
      const result = struct.make(arena);
      this.call(name, ...values, result);
      return struct.read(this.heap, result);
    });
  }

  withArena<T>(use: (arena: Arena) => T): T {
    const arena = new Arena(this.heap);
    try {
      return use(arena);
    } finally {
      arena.free();
    }
  }

  #invoke(name: string, values: number[]): number {
    const exported = this.#exports[`glt_${name}`];
    if (!exported)
      throw new GltensorError("invalid_state", `gltensor.wasm has no glt_${name}; it is another release's`);
    return exported(...values);
  }
}
