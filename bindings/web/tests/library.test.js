/* global createEngine, casesIn, checkCase, failureOf, shader */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, globSync, readdirSync, readFileSync } from "node:fs";
import { after, afterEach, beforeEach, test } from "node:test";
import { gzipSync } from "node:zlib";

import { launch, open, root, serve, site } from "../tools/browser.ts";

const packCases = (folder, sources) =>
  execFileSync("node", [`${root}bindings/web/tools/pack-cases.ts`, `${site}/${folder}`, ...sources]);
copyFileSync(new URL("blank.html", import.meta.url), `${site}/blank.html`);
for (const name of ["square.onnx", "mask.onnx"]) copyFileSync(`${root}tests/project/${name}`, `${site}/${name}`);
copyFileSync(`${root}tests/model/version1-tiled-halves.gltplan`, `${site}/tiled.gltplan`);

const [server, browser] = [await serve(site), await launch("--js-flags=--expose-gc", "--enable-precise-memory-info")];
let page;
beforeEach(async () => (page = await open(browser, `${server.url}blank.html`)));
afterEach(async () => {
  await page.close();
  assert.deepEqual(page.complaints, []);
});
after(() => Promise.all([browser.close(), server.close()]));

test("the package is at most 700 KB gzipped", () => {
  const files = readdirSync(`${site}/gltensor`, { recursive: true }).filter((name) => /\.(js|wasm)$/.test(name));
  const bytes = files.reduce((sum, name) => sum + gzipSync(readFileSync(`${site}/gltensor/${name}`)).length, 0);
  assert.ok(bytes > 100_000 && bytes <= 700_000, `${bytes} bytes`);
});

for (const minimal of [false, true]) {
  test(`filters take tags, uniforms, blocks and every storage${minimal ? ", on the poorest device" : ""}`, async () => {
    const results = await page.evaluate(async (minimal) => {
      const engine = await createEngine({ minimal, debug: true });
      const copy = engine.createFilter(shader("", "texel"));
      const copies = [];
      for (const [storage, channels] of Object.entries({
        rgba8: 4,
        r8: 1,
        rg8: 2,
        rgba16f: 4,
        rgba32f: 4,
        rgba32i: 4,
      })) {
        const [image, result] = [0, 1].map(() => engine.createTexture({ width: 3, height: 2, storage }));
        const texels = Array.from({ length: 6 * channels }, (_, i) => i);
        image.write(texels);
        await copy.run({ image }, result);
        copies.push(String(await result.read()) === String(texels));
      }
      const declarations =
        "uniform ivec2 steps; uniform uint more; uniform bool lifts; uniform mat2 turn; layout(std140) uniform Tint { vec4 tint; };";
      const grade = engine.createFilter(
        shader(declarations, "texel + tint + vec4(turn * vec2(steps), more, lifts ? $(LIFT) : 0)"),
        { tags: { LIFT: 7 } },
      );
      const [image, result] = [0, 1].map(() => engine.createTexture({ width: 1, height: 1, storage: "rgba32f" }));
      image.write([0.5, 1, 2, 3]);
      const uniforms = { steps: [1, 0], more: 3, lifts: true, turn: [4, 5, 6, 7] };
      await grade.run({ image }, result, { uniforms, blocks: { Tint: Float32Array.of(10, 20, 30, 40) } });
      return [copies, Array.from(await result.read())];
    }, minimal);
    assert.deepEqual(results, [Array(6).fill(true), [14.5, 26, 35, 50]]);
  });
}

test("the project's cases are right", async () => {
  packCases("all", globSync(`${root}build/web/cases/*/*`));
  const errors = await page.evaluate(async () => {
    const engine = await createEngine();
    const found = [];
    for (const one of await casesIn("all"))
      found.push([one.name, await checkCase(engine, "all", one).then(String, String)]);
    return found;
  });
  assert.ok(errors.length > 30);
  // As `gltensor check` does, it allows more to a quantised model.
  const isRight = ([name, error]) => Number(error) <= (/int8|int16|weights|dynamic-lstm/.test(name) ? 0.1 : 1e-3);
  assert.deepEqual(
    errors.filter((result) => !isRight(result)),
    [],
  );
});

test("a real model takes every kind of picture, in each precision", async () => {
  const shares = await page.evaluate(async () => {
    const engine = await createEngine();
    const image = Object.assign(new Image(), { src: "samples/astronaut.png" });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 512 });
    const pen = canvas.getContext("2d");
    const video = Object.assign(document.createElement("video"), { muted: true, srcObject: canvas.captureStream() });
    const painting = setInterval(() => pen.drawImage(image, 0, 0), 10);
    await video.play();
    clearInterval(painting);
    const found = [];
    for (const precision of ["fp32", "fp16"]) {
      const model = await engine.loadModel("samples/selfie.tflite", { precision });
      const frame = new VideoFrame(canvas, { timestamp: 0 });
      for (const picture of [
        frame,
        image,
        canvas,
        video,
        await createImageBitmap(image),
        pen.getImageData(0, 0, 512, 512),
      ]) {
        const running = model.run({ input_1: { picture, std: 255 } });
        picture.close?.();
        const { data } = (await running).activation_10;
        found.push(data.reduce((a, b) => a + b) / data.length);
      }
    }
    return found;
  });
  // TensorFlow Lite's mask of this photo has a mean of 0.5404.
  for (const share of shares) assert.ok(Math.abs(share - 0.5404) < 0.003, String(shares));
});

test("a canvas is drawn the right way up", async () => {
  const rows = await page.evaluate(async () => {
    const own = new OffscreenCanvas(1, 2);
    const engine = await createEngine({ canvas: own });
    const image = new ImageData(Uint8ClampedArray.of(255, 0, 0, 255, 0, 0, 255, 255), 1);
    const filter = engine.createFilter(shader("", "texel.grba"));
    const pen = new OffscreenCanvas(2, 2).getContext("2d");
    const other = new OffscreenCanvas(1, 2);
    for (const [x, canvas] of [own, other].entries()) {
      await filter.run({ image }, canvas);
      pen.drawImage(canvas, x, 0);
    }
    return Array.from(pen.getImageData(0, 0, 2, 2).data);
  });
  assert.deepEqual(rows, [0, 255, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 0, 0, 255, 255]);
});

test("outputs stay on the GPU, runs overlap, and a saved plan loads", async () => {
  const results = await page.evaluate(async () => {
    const engine = await createEngine();
    const model = await engine.loadModel(await (await fetch("square.onnx")).blob());
    const [[{ name: x, shape }], [{ name: y }]] = [model.inputs, model.outputs];
    const filled = (value) => new Float32Array(shape.reduce((a, b) => a * b)).fill(value);
    const together = await Promise.all([2, 3, 4].map((value) => model.run({ [x]: filled(value) })));
    const { [y]: kept } = await model.run({ [x]: engine.createTensor(filled(3), shape) }, { keep: [y] });
    const again = await model.run({ [x]: kept });
    const plan = await engine.loadPlan("tiled.gltplan");
    const tiled = await plan.run({ image: new Float32Array(3600) });
    return [
      ...together.map((outputs) => outputs[y].data[0]),
      (await kept.read()).data[0],
      again[y].data[0],
      tiled.y.shape,
    ];
  });
  assert.deepEqual(results, [4, 9, 16, 9, 81, [1, 3, 40, 30]]);
});

test("the host's context gets its state back, and its textures serve both ways", async () => {
  const [changed, texel, error] = await page.evaluate(async () => {
    const gl = new OffscreenCanvas(8, 8).getContext("webgl2");
    const [camera, mask] = [0, 1].map(() => {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(
        gl.TEXTURE_2D,
        0,
        gl.RGBA8,
        640,
        352,
        0,
        gl.RGBA,
        gl.UNSIGNED_BYTE,
        new Uint8Array(new Uint32Array(640 * 352).fill(0xff0033ff).buffer),
      );
      return texture;
    });
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, mask, 0);
    gl.bindVertexArray(gl.createVertexArray());
    gl.bindSampler(0, gl.createSampler());
    for (const target of [gl.ARRAY_BUFFER, gl.PIXEL_UNPACK_BUFFER, gl.UNIFORM_BUFFER])
      gl.bindBuffer(target, gl.createBuffer());
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer());
    for (const name of ["BLEND", "SCISSOR_TEST", "CULL_FACE", "RASTERIZER_DISCARD"]) gl.enable(gl[name]);
    for (const name of ["UNPACK_FLIP_Y_WEBGL", "UNPACK_PREMULTIPLY_ALPHA_WEBGL", "UNPACK_SKIP_ROWS"])
      gl.pixelStorei(gl[name], 1);
    gl.colorMask(false, true, false, true);
    gl.viewport(1, 2, 3, 4);
    gl.activeTexture(gl.TEXTURE3);
    const names = [];
    for (const name in gl) {
      if (
        /^(\w+_BINDING\w*|CURRENT_PROGRAM|ACTIVE_TEXTURE|VIEWPORT|BLEND|\w+_TEST|CULL_FACE|DITHER|RASTERIZER_DISCARD|COLOR_WRITEMASK|(UN)?PACK_\w+)$/.test(
          name,
        ) &&
        !/^UNIFORM_BLOCK|^VERTEX_ATTRIB/.test(name)
      )
        names.push(name);
    }
    const state = () => {
      const values = names.map((name) => [name, gl.getParameter(gl[name])]);
      for (const unit of [0, 1, 2, 3]) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        values.push(
          ...["TEXTURE_BINDING_2D", "TEXTURE_BINDING_2D_ARRAY", "SAMPLER_BINDING"].map((name) => [
            name + unit,
            gl.getParameter(gl[name]),
          ]),
        );
      }
      values.push(["block", gl.getIndexedParameter(gl.UNIFORM_BUFFER_BINDING, 0)]);
      return values.map(([name, value]) => [name, value?.length ? String(value) : value]);
    };
    const before = state();
    const changed = new Set();
    const compare = () => state().forEach(([name, value], i) => value !== before[i][1] && changed.add(name));
    const watching = setInterval(compare);

    const engine = await createEngine({ gl });
    const model = await engine.loadModel("mask.onnx");
    const [picture, target] = [camera, mask].map((texture) => engine.wrapTexture(texture, { width: 640, height: 352 }));
    const [[{ name: x }], [{ name: y }]] = [model.inputs, model.outputs];
    await model.run({ [x]: new ImageData(64, 64) });
    await model.run({ [x]: { picture, mean: 127.5, std: 127.5 } }, { into: { [y]: target } });
    engine.dispose();
    clearInterval(watching);
    compare();
    const texel = new Uint8Array(4);
    gl.readPixels(320, 176, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, texel);
    return [[...changed], texel[0], gl.getError()];
  });
  // ONNX Runtime gives 131.4 for that colour.
  assert.deepEqual([changed, texel, error], [[], 131, 0]);
});

test("no call waits for the GPU or its compiler", async () => {
  const stalls = await page.evaluate(async () => {
    const engine = await createEngine();
    const model = await engine.loadModel("samples/selfie.tflite");
    const calls = WebGL2RenderingContext.prototype;
    const stalls = [];
    const watch = (name, isStall) => {
      const real = calls[name];
      calls[name] = function (...values) {
        if (isStall(...values)) stalls.push(name);
        return real.apply(this, values);
      };
    };
    // Each of these must come in a later task than what it waits for.
    const fresh = new Set();
    const note = (what) => void (fresh.add(what), setTimeout(() => fresh.delete(what)));
    watch("linkProgram", note);
    watch("readPixels", (...values) => note("read") ?? typeof values[6] !== "number");
    watch("getProgramParameter", (program, name) => fresh.has(program) && name !== 0x91b1);
    for (const name of ["getBufferSubData", "getError"]) watch(name, () => fresh.has("read"));
    await model.run({ input_1: new ImageData(300, 200) });
    await model.run({ input_1: new Float32Array(256 * 256 * 3) });
    return stalls;
  });
  assert.deepEqual(stalls, []);
});

test("failures have our codes", async () => {
  const failures = await page.evaluate(async () => {
    const [engine, other] = [await createEngine(), await createEngine()];
    const model = await engine.loadModel("samples/selfie.tflite");
    const [image, result] = [0, 1].map(() => engine.createTexture({ width: 1, height: 1 }));
    const mistakes = [
      () => engine.loadModel("absent.onnx"),
      () => engine.loadModel("index.html"),
      () => createEngine({ wasmUrl: "index.html" }),
      () => engine.loadModel("square.onnx", { precision: "fp8" }),
      () => model.run({}),
      () => model.run({ picture: image }),
      () => model.run({ input_1: new Float32Array(5) }),
      () => model.run({ input_1: new Image() }),
      () => model.run({ input_1: other.createTexture({ width: 1, height: 1 }) }),
      () => engine.createFilter(shader("", "oops"), { name: "mine" }).run({ image }, result),
      () => engine.createTexture({ width: 1e6, height: 1 }),
      () => engine.createTensor([0.5], [1], "int32"),
      () => (image.dispose(), image.read()),
      () => (engine.dispose(), model.run({ input_1: result })),
    ];
    const found = [];
    for (const mistake of mistakes) found.push(await failureOf(mistake));
    return found;
  });
  const expected = [
    /^bad_file: .*absent.onnx.*404/,
    /^bad_file: /,
    /^bad_file: .*not gltensor.wasm/,
    /^invalid_argument: .*fp8/,
    /^unbound: .*input_1/,
    /^unknown_name: .*picture/,
    /^shape_mismatch: .*5 values/,
    /^invalid_argument: .*not loaded/,
    /^wrong_context: /,
    /^bad_shader: .*mine[^]*oops/,
    /^limit_exceeded: /,
    /^type_mismatch: /,
    /^invalid_state: .*texture/,
    /^invalid_state: .*engine/,
  ];
  expected.forEach((pattern, i) => assert.match(String(failures[i]), pattern));
});

test("a lost context rejects, and is recovered from", async () => {
  const results = await page.evaluate(async () => {
    const engine = await createEngine();
    const control = engine.gl.getExtension("WEBGL_lose_context");
    const [model, plan] = [await engine.loadModel("square.onnx"), await engine.loadPlan("tiled.gltplan")];
    const [[{ name: x, shape }], [{ name: y }]] = [model.inputs, model.outputs];
    const inputs = { [x]: engine.createTensor(Array(shape.reduce((a, b) => a * b)).fill(3), shape) };
    const filter = engine.createFilter(
      shader("uniform float lift; layout(std140) uniform More { vec4 more; };", "texel + lift + more"),
    );
    const [image, result] = [0, 1].map(() => engine.createTexture({ width: 1, height: 1, storage: "rgba32f" }));
    await filter.run({ image }, result, { uniforms: { lift: 2 }, blocks: { More: Float32Array.of(3, 0, 0, 0) } });
    const found = [];
    for (let round = 0; round < 2; round++) {
      const { [y]: kept } = await model.run(inputs, { keep: [y] });
      const running = failureOf(() => model.run(inputs));
      control.loseContext();
      const failures = [await running, await failureOf(() => filter.run({ image }, result))];
      setTimeout(() => control.restoreContext(), 50);
      await engine.recover();
      failures.push(await failureOf(() => kept.read()));
      await filter.run({ image }, result);
      await plan.run({ image: new Float32Array(3600) });
      found.push([
        ...failures.map((failure) => failure.split(":")[0]),
        (await model.run(inputs))[y].data[0],
        (await result.read())[0],
      ]);
    }
    return found;
  });
  assert.deepEqual(results, Array(2).fill(["context_lost", "context_lost", "context_lost", 9, 5]));
});

test("it runs in a worker, and draws to the page's canvas from there", async () => {
  const share = await page.evaluate(async () => {
    const code = `import { createEngine } from "${location.origin}/gltensor/index.js";
      onmessage = async ({ data: { canvas, photo } }) => {
        const engine = await createEngine({ canvas });
        const model = await engine.loadModel("${location.origin}/samples/selfie.tflite");
        await model.run({ input_1: { picture: photo, std: 255 } }, { into: { activation_10: canvas } });
        postMessage("drawn");
      };
      onunhandledrejection = ({ reason }) => postMessage(String(reason));`;
    const worker = new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })), { type: "module" });
    const shown = document.body.appendChild(Object.assign(document.createElement("canvas"), { width: 64, height: 64 }));
    const [canvas, photo] = [
      shown.transferControlToOffscreen(),
      await createImageBitmap(await (await fetch("samples/astronaut.png")).blob()),
    ];
    worker.postMessage({ canvas, photo }, [canvas]);
    const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
    if (data !== "drawn") throw new Error(data);
    const pen = new OffscreenCanvas(64, 64).getContext("2d");
    while (pen.getImageData(0, 0, 1, 1).data[3] === 0) {
      await new Promise(requestAnimationFrame);
      pen.drawImage(shown, 0, 0);
    }
    return (
      pen.getImageData(0, 0, 64, 64).data.reduce((sum, value, i) => sum + (i % 4 === 0 ? value : 0), 0) / 255 / 64 / 64
    );
  });
  assert.ok(Math.abs(share - 0.5404) < 0.005, String(share));
});

test("frames leave nothing behind", async () => {
  const [first, last] = await page.evaluate(async () => {
    const engine = await createEngine();
    const model = await engine.loadModel("square.onnx");
    const [{ name, shape }] = model.inputs;
    const values = new Float32Array(shape.reduce((a, b) => a * b));
    const filter = engine.createFilter(shader("uniform float lift;", "texel + lift"));
    const [image, canvas] = [new ImageData(8, 8), new OffscreenCanvas(8, 8)];
    const frames = async (count) => {
      for (let i = 0; i < count; i++)
        await Promise.all([model.run({ [name]: values }), filter.run({ image }, canvas, { uniforms: { lift: i } })]);
      return engine.stats;
    };
    return [await frames(5), await frames(200)];
  });
  assert.deepEqual(last, first);
});
