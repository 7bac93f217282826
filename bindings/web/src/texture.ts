import type { Context } from "./context.js";
import { choice, GltensorError } from "./errors.js";
import { Resource } from "./resource.js";
import { arrayTypeOf, converted, type DataType, type TypedArray } from "./tensor.js";
import { textureInfo } from "./wasm/structs.js";

/** In the order of the C API's, with the type, the channels and the bytes of a texel. */
const storages = {
  rgba8: ["uint8", 4],
  r8: ["uint8", 1],
  rg8: ["uint8", 2],
  rgba16f: ["float16", 8],
  rgba32f: ["float32", 16],
  rgba32i: ["int32", 16],
} as const satisfies Record<string, readonly [DataType, number]>;
const wraps = ["clamp", "repeat", "mirror", "zero"] as const;

export type Storage = "rgba8" | "r8" | "rg8" | "rgba16f" | "rgba32f" | "rgba32i";
/** An image, a video, a canvas, an ImageBitmap, an ImageData or a VideoFrame. Its top row is row 0. */
export type Frame = TexImageSource;
export type Canvas = HTMLCanvasElement | OffscreenCanvas;
/** A canvas is filled at the size that it has. */
export type Target = Texture | Canvas;

export interface TextureOptions {
  width: number;
  height: number;
  storage?: Storage;
  /** These two are how a filter samples it. */
  linear?: boolean;
  wrap?: "clamp" | "repeat" | "mirror" | "zero";
}

/** @internal Nothing for what is no frame. */
export function sizeOf(frame: unknown): { width: number; height: number } | undefined {
  if (typeof frame !== "object" || frame === null || frame instanceof Texture) return undefined;
  const sides = frame as Partial<Record<string, number>>;
  const width = sides.videoWidth ?? sides.naturalWidth ?? sides.displayWidth ?? sides.width;
  const height = sides.videoHeight ?? sides.naturalHeight ?? sides.displayHeight ?? sides.height;
  if (width === 0 || height === 0 || (sides.readyState ?? 2) < 2) {
    throw new GltensorError("invalid_argument", "the picture is empty: it has not loaded yet, or has been closed");
  }
  return width === undefined || height === undefined ? undefined : { width, height };
}

/** After a recovery, the engine's own textures are black, and those of the host are gone. */
export class Texture {
  readonly width: number;
  readonly height: number;
  readonly storage: Storage;
  /** @internal */
  readonly resource: Resource;
  readonly #hostsName: number;
  #reads: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(context: Context, options: TextureOptions, hosts: WebGLTexture | null = null) {
    ({ width: this.width, height: this.height, storage: this.storage = "rgba8" } = options);
    if (![this.width, this.height].every((side) => side === (side | 0))) {
      throw new GltensorError("invalid_argument", `a texture cannot be ${this.width}x${this.height}`);
    }
    const storage = choice(this.storage, Object.keys(storages), "storage");
    const sampling = {
      isLinear: Number(options.linear ?? false),
      wrap: choice(options.wrap ?? "clamp", wraps, "wrap"),
    };
    this.#hostsName = context.driver.names.hold(hosts);
    const info = { width: this.width, height: this.height, storage, glName: this.#hostsName, ...sampling };
    const make = (): number =>
      context.scope((arena) => context.library.get("texture_create", context.handle, textureInfo.make(arena, info)));
    try {
      this.resource = new Resource(context, "texture", make, hosts ? "ends" : "remakes");
    } catch (error) {
      context.driver.names.release(this.#hostsName);
      throw error;
    }
  }

  /** For the host's own shaders. Where a device cannot draw to floats, theirs are packed into an integer texture. */
  get webglTexture(): WebGLTexture {
    const { library, driver } = this.resource.context;
    return driver.names.object(library.describe(textureInfo, "texture_get_info", this.resource.handle()).glName);
  }

  /** Takes all the texels, or for "rgba8" a frame of the texture's size, which does not leave the GPU. */
  write(source: TypedArray | readonly number[] | Frame): void {
    const { context } = this.resource;
    const size = sizeOf(source);
    if (!size) {
      const [type, texelBytes] = storages[this.storage];
      const texels = converted(source as TypedArray, type, "the texture");
      const bytes = this.width * this.height * texelBytes;
      if (texels.byteLength !== bytes)
        throw new GltensorError("shape_mismatch", `the texture takes ${bytes} bytes, and not ${texels.byteLength}`);
      context.scope((arena) =>
        context.library.call("texture_write", this.resource.handle(), arena.copyOf(texels), bytes, 0),
      );
      return;
    }
    if (this.storage !== "rgba8")
      throw new GltensorError("type_mismatch", `a frame needs an rgba8 texture, and not ${this.storage}`);
    if (size.width !== this.width || size.height !== this.height) {
      throw new GltensorError(
        "shape_mismatch",
        `the frame is ${size.width}x${size.height}, and the texture ${this.width}x${this.height}`,
      );
    }
    context.scope(() => this.#upload(source as Frame));
  }

  /** The texels, from row 0. */
  read(): Promise<TypedArray> {
    // The library has one read of a texture on its way at a time.
    const result = this.#reads.then(() => this.#read());
    this.#reads = result.catch(() => undefined);
    return result;
  }

  dispose(): void {
    if (this.resource.dispose()) this.resource.context.driver.names.release(this.#hostsName);
  }

  async #read(): Promise<TypedArray> {
    const { context } = this.resource;
    const [type, texelBytes] = storages[this.storage];
    const Texels = arrayTypeOf(type);
    await context.compiled(() => context.library.get("texture_poll", this.resource.handle()));
    await context.finished();
    return context.scope((arena) => {
      const bytes = this.width * this.height * texelBytes;
      const at = arena.zeros(bytes);
      context.library.call("texture_read", this.resource.handle(), at, bytes, 0);
      return new Texels(arena.heap.u8.slice(at, at + bytes).buffer);
    });
  }

  #upload(frame: Frame): void {
    const { gl } = this.resource.context;
    const texture = this.webglTexture;
    const bound = gl.getParameter(gl.TEXTURE_BINDING_2D) as WebGLTexture | null;
    gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, null);
    gl.pixelStorei(gl.UNPACK_ROW_LENGTH, 0);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    try {
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, gl.RGBA, gl.UNSIGNED_BYTE, frame);
    } catch (cause) {
      throw new GltensorError("invalid_argument", `WebGL does not take this picture: ${String(cause)}`, { cause });
    } finally {
      gl.bindTexture(gl.TEXTURE_2D, bound);
    }
  }
}
