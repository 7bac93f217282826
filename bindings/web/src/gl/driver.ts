import type { Heap } from "../wasm/heap.js";
import { Names } from "./names.js";

/** Those that the library can use. It knows them by their names in OpenGL ES. */
const wantedExtensions = ["EXT_color_buffer_float", "EXT_color_buffer_half_float", "OES_texture_float_linear"];
const completionStatus = 0x91b1;

/** A WebGL context, and what it takes to stand in for an OpenGL ES one. */
export class Driver {
  readonly names = new Names();
  extensions: string[] = [];
  /** Whether anything that can fail has been made since the errors were last asked for. */
  hasMadeObjects = false;
  #compilesInParallel = false;
  readonly #linking = new Set<WebGLProgram>();
  #afterLinks: WebGLSync | null = null;

  /** Asking for errors stalls the page, so it is only done after each call with `checksEveryCall`. */
  constructor(
    readonly gl: WebGL2RenderingContext,
    readonly heap: Heap,
    readonly checksEveryCall: boolean,
  ) {}

  /** For a new context, and one that has been restored. */
  start(): void {
    const { gl } = this;
    const enabled = wantedExtensions.filter((name) => gl.getExtension(name));
    this.extensions = [...enabled, "KHR_parallel_shader_compile"].map((name) => `GL_${name}`);
    this.#compilesInParallel = gl.getExtension("KHR_parallel_shader_compile") !== null;
    this.#linking.clear();
    this.#afterLinks = null;
  }

  link(program: WebGLProgram): void {
    this.gl.linkProgram(program);
    this.#linking.add(program);
    this.gl.deleteSync(this.#afterLinks);
    this.#afterLinks = null;
  }

  forget(program: WebGLProgram): void {
    this.#linking.delete(program);
  }

  /** As of the latest `pollLinks`, since asking sooner can only stall. */
  isLinked(program: WebGLProgram): boolean {
    return !this.#linking.has(program);
  }

  /** Returns whether all are done. */
  pollLinks(): boolean {
    const { gl } = this;
    if (this.#compilesInParallel) {
      for (const program of this.#linking) {
        if (gl.getProgramParameter(program, completionStatus) === false) return false;
        this.#linking.delete(program);
      }
    } else if (this.#linking.size > 0) {
      // The browser then compiles in the order of its commands, so a fence behind them tells when.
      this.#afterLinks ??= this.fence();
      if (this.hasPassed(this.#afterLinks)) this.#linking.clear();
    }
    return this.#linking.size === 0;
  }

  fence(): WebGLSync | null {
    const fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.gl.flush();
    return fence;
  }

  hasPassed(fence: WebGLSync | null): boolean {
    return !fence || this.gl.clientWaitSync(fence, 0, 0) !== this.gl.TIMEOUT_EXPIRED;
  }
}
