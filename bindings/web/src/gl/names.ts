/** GL's numbers for WebGL's objects. They are used again, so that the table does not grow from frame to frame. */
export class Names {
  readonly #objects: (object | null)[] = [null];
  readonly #entries = new Map<object, { name: number; holds: number }>();
  readonly #unused: number[] = [];
  readonly #lent: number[] = [];

  get size(): number {
    return this.#entries.size;
  }

  /** WebGL's object types are all alike to the type checker. It is null for 0, which WebGL takes wherever GL takes that. */
  object(name: number): object {
    return (this.#objects[name] ?? null) as object;
  }

  /** Each call needs a `release`. */
  hold(object: object | null): number {
    if (!object) return 0;
    const entry = this.#entries.get(object) ?? { name: this.#unused.pop() ?? this.#objects.length, holds: 0 };
    this.#entries.set(object, entry);
    this.#objects[entry.name] = object;
    entry.holds++;
    return entry.name;
  }

  release(name: number): void {
    const object = this.object(name);
    const entry = this.#entries.get(object);
    if (!entry || --entry.holds > 0) return;
    this.#entries.delete(object);
    this.#objects[name] = null;
    this.#unused.push(name);
  }

  /** For what the host has bound, until that is bound again and `endLoans` is called. */
  borrow(object: object): number {
    const name = this.hold(object);
    this.#lent.push(name);
    return name;
  }

  endLoans(): void {
    for (const name of this.#lent.splice(0)) this.release(name);
  }
}
