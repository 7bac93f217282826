import { GltensorError } from "./errors.js";
import type { Driver } from "./gl/driver.js";
import { pause } from "./pause.js";
import type { Arena } from "./wasm/heap.js";
import type { Library } from "./wasm/library.js";
import { contextOptions } from "./wasm/structs.js";

/** What an engine's objects share: the library's context, and the waiting that keeps the page responsive. */
export class Context {
  readonly gl: WebGL2RenderingContext;
  /** 0 from a loss until it is opened again, and once it is disposed of. Each opening has a handle of its own. */
  handle = 0;
  isDisposed = false;
  #depth = 0;

  constructor(
    readonly library: Library,
    readonly driver: Driver,
    readonly isHosted: boolean,
    readonly isMinimal: boolean,
  ) {
    this.gl = driver.gl;
  }

  open(): void {
    this.driver.start();
    this.handle = this.#withHostAside(() =>
      this.library.withArena((arena) => {
        const flags = {
          kind: +this.isHosted,
          isMinimal: +this.isMinimal,
          isDebug: +this.driver.checksEveryCall,
          pollsPrograms: 1,
        };
        return this.library.get("context_create", contextOptions.make(arena, flags));
      }),
    );
  }

  /** After a loss, this must come before the browser restores the context, which would find fault with the old objects. */
  close(): void {
    this.#withHostAside(() => this.library.call("context_destroy", this.handle));
    this.handle = 0;
  }

  /** Throws unless it can be used, and is still the opening that `since` was. */
  check(since = this.handle): void {
    if (this.isDisposed) throw new GltensorError("invalid_state", "the engine has been disposed of");
    if (this.gl.isContextLost() || this.handle === 0) {
      throw new GltensorError("context_lost", "the WebGL context was lost; await engine.recover()");
    }
    if (since !== this.handle) throw new GltensorError("context_lost", "this was lost along with the WebGL context");
  }

  /** Does some work with the host's state set aside, and with memory that lasts as long. */
  scope<T>(work: (arena: Arena) => T): T {
    this.check();
    return this.#withHostAside(() => {
      this.library.call("context_begin_scope", this.handle);
      try {
        return this.library.withArena(work);
      } finally {
        this.library.call("context_end_scope", this.handle);
      }
    });
  }

  /** The same, again and again until its programs have been compiled. The first try is made before this returns. */
  async compiled<T>(work: (arena: Arena) => T): Promise<T> {
    for (;;) {
      try {
        return this.scope(work);
      } catch (error) {
        if (!(error instanceof GltensorError && error.code === "not_ready")) throw error;
      }
      this.gl.flush();
      await this.until(() => this.driver.pollLinks());
    }
  }

  async until(isDone: () => boolean): Promise<void> {
    const [since, start] = [this.handle, performance.now()];
    do {
      // A long wait can afford to ask less often.
      await pause(Math.ceil((performance.now() - start) / 32 + 0.01));
      this.check(since);
    } while (!isDone());
  }

  /** Resolves once the GPU has done the work so far. */
  async finished(): Promise<void> {
    const { gl, driver } = this;
    const fence = driver.fence();
    const since = this.handle;
    try {
      await this.until(() => driver.hasPassed(fence));
    } finally {
      if (since === this.handle) gl.deleteSync(fence);
    }
    // By now asking costs little. A host's errors are its own to ask for.
    if (this.isHosted || !driver.hasMadeObjects) return;
    driver.hasMadeObjects = false;
    const error = gl.getError();
    this.check();
    if (error === gl.OUT_OF_MEMORY) throw new GltensorError("out_of_memory", "the GPU has not enough memory");
    if (error !== gl.NO_ERROR) throw new GltensorError("driver_error", `WebGL reported error 0x${error.toString(16)}`);
  }

  /** Objects may be destroyed in any state. */
  destroy(kind: string, handle: number): void {
    this.#withHostAside(() => this.library.call(`${kind}_destroy`, handle));
  }

  /** The library itself sets aside all the state that OpenGL ES has too. */
  #withHostAside<T>(work: () => T): T {
    if (!this.isHosted || this.#depth > 0) return work();
    const { gl } = this;
    const defaults = [
      [gl.UNPACK_FLIP_Y_WEBGL, 0],
      [gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, 0],
      [gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.BROWSER_DEFAULT_WEBGL],
    ] as const;
    const saved = defaults.map(([name]) => [name, Number(gl.getParameter(name))] as const);
    for (const [name, value] of defaults) gl.pixelStorei(name, value);
    this.#depth++;
    try {
      return work();
    } finally {
      this.#depth--;
      for (const [name, value] of saved) gl.pixelStorei(name, value);
      this.driver.names.endLoans();
    }
  }
}
