import type { Context } from "./context.js";
import { GltensorError } from "./errors.js";

/** One of the library's objects. After the context is recovered, it is made again if it can be. */
export class Resource {
  #handle: number;
  #since: number;

  /** `make` is called now. If it `lasts`, the object belongs to no context, and if it `remakes` it can be made again. */
  constructor(
    readonly context: Context,
    readonly kind: string,
    readonly make: () => number,
    readonly afterLoss: "lasts" | "remakes" | "ends",
  ) {
    context.check();
    this.#handle = make();
    this.#since = context.handle;
  }

  /** `user` is the context that it must belong to. */
  handle(user = this.context): number {
    if (user !== this.context) throw new GltensorError("wrong_context", `the ${this.kind} belongs to another engine`);
    if (this.#handle === 0) throw new GltensorError("invalid_state", `the ${this.kind} has been disposed of`);
    this.context.check(this.afterLoss === "ends" ? this.#since : undefined);
    if (this.afterLoss === "remakes" && this.#since !== this.context.handle) {
      const made = this.make();
      this.dispose();
      [this.#handle, this.#since] = [made, this.context.handle];
    }
    return this.#handle;
  }

  /** Returns whether it was alive. */
  dispose(): boolean {
    const handle = this.#handle;
    this.#handle = 0;
    this.context.destroy(this.kind, handle);
    return handle !== 0;
  }
}
