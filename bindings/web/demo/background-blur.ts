import type { Canvas, Engine, Filter, Frame, Model, Texture } from "gltensor";

/** One direction of a Gaussian. The first weighs each pixel by how little of the person it has, so no halo is left. */
const blurSource = `#version 300 es
TEXTURE_INPUT(image);
TEXTURE_INPUT(mask);
TEXTURE_OUTPUT(0, blurred);
uniform vec2 stride;
in vec2 v_texCoord;
void main() {
  vec4 sum = vec4(0.0);
  for (int i = -8; i <= 8; ++i) {
    vec2 at = v_texCoord + stride * float(i);
    vec4 texel = TEXTURE_SAMPLE(image, at);
    if ($(IS_FIRST)) texel = vec4(texel.rgb, 1.0) * (1.01 - TEXTURE_SAMPLE(mask, at).r);
    sum += texel * exp(float(i * i) / -20.0);
  }
  blurred = TEXTURE_STORE(sum);
}`;

const blendSource = `#version 300 es
TEXTURE_INPUT(image);
TEXTURE_INPUT(mask);
TEXTURE_INPUT(blurred);
TEXTURE_OUTPUT(0, result);
in vec2 v_texCoord;
void main() {
  vec4 background = TEXTURE_SAMPLE(blurred, v_texCoord);
  float person = smoothstep(0.25, 0.75, TEXTURE_SAMPLE(mask, v_texCoord).r);
  result = TEXTURE_STORE(vec4(mix(background.rgb / background.a, TEXTURE_SAMPLE(image, v_texCoord).rgb, person), 1.0));
}`;

/** The mask and the blur are made at this size, so that their cost is the same for any camera. */
const side = 256;

export class BackgroundBlur {
  readonly #engine: Engine;
  readonly #model: Model;
  readonly #filters: [across: Filter, down: Filter, blend: Filter];
  readonly #small: [mask: Texture, across: Texture, down: Texture];
  #image: Texture | undefined;

  /** `model` is MediaPipe's selfie segmentation. */
  constructor(engine: Engine, model: Model) {
    [this.#engine, this.#model] = [engine, model];
    const blur = (isFirst: boolean): Filter =>
      engine.createFilter(blurSource, { name: "blur", tags: { IS_FIRST: isFirst } });
    this.#filters = [blur(true), blur(false), engine.createFilter(blendSource, { name: "blend" })];
    const small = (storage: "r8" | "rgba16f"): Texture =>
      engine.createTexture({ width: side, height: side, storage, linear: true });
    this.#small = [small("r8"), small("rgba16f"), small("rgba16f")];
  }

  /** `frame` has the size of `canvas`. */
  async draw(frame: Frame, canvas: Canvas): Promise<void> {
    const { width, height } = canvas;
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image?.dispose();
      this.#image = this.#engine.createTexture({ width, height, linear: true });
    }
    const image = this.#image;
    const [[blurAcross, blurDown, blend], [mask, across, blurred]] = [this.#filters, this.#small];
    const reach = Math.max(width, height) / side;
    image.write(frame);
    await Promise.all([
      this.#model.run({ input_1: { picture: image, std: 255 } }, { into: { activation_10: mask } }),
      blurAcross.run({ image, mask }, across, { uniforms: { stride: [reach / width, 0] } }),
      blurDown.run({ image: across, mask }, blurred, { uniforms: { stride: [0, reach / height] } }),
      blend.run({ image, mask, blurred }, canvas),
    ]);
  }
}
