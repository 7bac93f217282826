// The textures that frames and canvases pass through.
import type { Context } from "./context.js";
import { GltensorError } from "./errors.js";
import { type Canvas, type Frame, sizeOf, type Target, Texture } from "./texture.js";

const mostIdle = 8;

/** Those that no run is using, the latest last. */
export class FramePool {
  readonly #idle: Texture[] = [];

  constructor(readonly context: Context) {}

  take(width: number, height: number): Texture {
    const at = this.#idle.findLastIndex((idle) => idle.width === width && idle.height === height);
    return (
      (at >= 0 ? this.#idle.splice(at, 1)[0] : undefined) ?? new Texture(this.context, { width, height, linear: true })
    );
  }

  giveBack(textures: Texture[]): void {
    this.#idle.push(...textures);
    for (const oldest of this.#idle.splice(0, this.#idle.length - mostIdle)) oldest.dispose();
  }
}

/** The textures of one run. */
export class Frames {
  readonly #taken: Texture[] = [];
  readonly #shown: [Texture, Canvas][] = [];

  constructor(readonly pool: FramePool) {}

  /** A frame is copied now, so the caller may close it as soon as the run has begun. */
  source(picture: Texture | Frame): Texture {
    if (picture instanceof Texture) return picture;
    const texture = this.#take(picture);
    texture.write(picture);
    return texture;
  }

  target(target: Target): Texture {
    if (target instanceof Texture) return target;
    const { gl, isHosted } = this.pool.context;
    if (isHosted && (target !== gl.canvas || gl.getContextAttributes()?.antialias)) {
      throw new GltensorError(
        "unsupported",
        "in a host's context, only its own canvas can be drawn to, and only if it has no antialiasing; draw to a texture",
      );
    }
    const texture = this.#take(target);
    this.#shown.push([texture, target]);
    return texture;
  }

  /** Fills the canvases from their textures. It needs a scope. */
  show(): void {
    const { gl } = this.pool.context;
    for (const [{ width, height, webglTexture }, canvas] of this.#shown) {
      const other = canvas === gl.canvas ? undefined : (canvas.getContext("2d") as CanvasRenderingContext2D | null);
      if (other === null)
        throw new GltensorError("invalid_argument", "the canvas has a context that is neither 2d nor the engine's");
      if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
      const framebuffer = gl.createFramebuffer();
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, webglTexture, 0);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
      // A canvas has its row 0 at the bottom.
      gl.blitFramebuffer(0, 0, width, height, 0, height, width, 0, gl.COLOR_BUFFER_BIT, gl.NEAREST);
      gl.deleteFramebuffer(framebuffer);
      other?.clearRect(0, 0, width, height);
      other?.drawImage(gl.canvas, 0, 0);
    }
  }

  release(): void {
    this.pool.giveBack(this.#taken.splice(0));
  }

  #take(like: Frame): Texture {
    const size = sizeOf(like);
    if (!size)
      throw new GltensorError("invalid_argument", "that is neither a Texture, nor an image, a video or a canvas");
    const texture = this.pool.take(size.width, size.height);
    this.#taken.push(texture);
    return texture;
  }
}
