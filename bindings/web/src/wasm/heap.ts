import { GltensorError } from "../errors.js";

interface Allocator {
  memory: WebAssembly.Memory;
  malloc(bytes: number): number;
  free(address: number): void;
}

/** The module's memory. Its views are replaced when it grows, so none may be kept across a call. */
export class Heap {
  u8 = new Uint8Array();
  u16 = new Uint16Array();
  i32 = new Int32Array();
  u32 = new Uint32Array();
  f32 = new Float32Array();
  view: DataView = new DataView(new ArrayBuffer(0));
  #allocator!: Allocator;

  attach(allocator: Allocator): void {
    this.#allocator = allocator;
    this.refresh();
  }

  refresh(): void {
    const { buffer } = this.#allocator.memory;
    this.u8 = new Uint8Array(buffer);
    this.u16 = new Uint16Array(buffer);
    this.i32 = new Int32Array(buffer);
    this.u32 = new Uint32Array(buffer);
    this.f32 = new Float32Array(buffer);
    this.view = new DataView(buffer);
  }

  allocate(bytes: number): number {
    const address = bytes < 2 ** 31 ? this.#allocator.malloc(Math.max(bytes, 1)) : 0;
    if (address === 0) throw new GltensorError("out_of_memory", `the module has no room for ${bytes} more bytes`);
    return address;
  }

  free(address: number): void {
    this.#allocator.free(address);
  }

  /** The caller frees the copy. */
  copyOf(data: ArrayBufferView): number {
    const address = this.allocate(data.byteLength);
    this.u8.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), address);
    return address;
  }

  copyOfText(text: string): number {
    return this.copyOf(new TextEncoder().encode(`${text}\0`));
  }

  text(address: number, length = this.u8.indexOf(0, address) - address): string {
    return new TextDecoder().decode(this.u8.subarray(address, address + length));
  }

  word(address: number): number {
    return this.view.getUint32(address, true);
  }
}

/** Memory that is freed all at once. */
export class Arena {
  readonly #addresses: number[] = [];

  constructor(readonly heap: Heap) {}

  zeros(bytes: number): number {
    const address = this.#keep(this.heap.allocate(bytes));
    this.heap.u8.fill(0, address, address + bytes);
    return address;
  }

  copyOf(data: ArrayBufferView): number {
    return this.#keep(this.heap.copyOf(data));
  }

  text(text: string): number {
    return this.#keep(this.heap.copyOfText(text));
  }

  words(values: readonly number[]): number {
    return this.copyOf(Uint32Array.from(values));
  }

  free(): void {
    for (const address of this.#addresses.splice(0)) this.heap.free(address);
  }

  #keep(address: number): number {
    this.#addresses.push(address);
    return address;
  }
}
