// usage: node bench.ts [--precision fp16] [--seconds S] CASE_DIR...
//        node bench.ts --frames N
// Checks and times test cases in Chromium, each in a new browser with no shader cache, and prints a line of JSON for
// each. With --frames it runs the demo's model on that many pictures, and prints its memory along the way.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { parseArgs } from "node:util";

import type * as Package from "gltensor";
import type { Page } from "playwright-core";

import type * as Cases from "../demo/cases.ts";

import { launch, open, root, serve, site } from "./browser.ts";

/** What tests/blank.html gives a page's scripts. */
type Globals = typeof globalThis & typeof Package & typeof Cases;
type Precision = NonNullable<Package.ModelOptions["precision"]>;

/** Inputs and outputs stay on the GPU, and a run ends when its promise resolves. */
function timeCase(page: Page, precision: Precision, seconds: number): Promise<object> {
  return page.evaluate(
    async ([precision, seconds]) => {
      const { casesIn, checkCase, createEngine, loadTensor } = globalThis as Globals;
      const [one] = await casesIn("bench");
      if (!one) throw new Error("there is no case");
      const file = await (await fetch(`bench/${one.model}`)).arrayBuffer();
      const values = await Promise.all((one.sets[0]?.inputs ?? []).map((input) => loadTensor("bench", input)));

      const start = performance.now();
      const engine = await createEngine();
      const ready = performance.now();
      const model = await engine.loadModel(file, { precision });
      const tensors = values.map(({ data, shape, type }) => engine.createTensor(data, shape, type));
      const inputs = Object.fromEntries(tensors.map((tensor, i) => [model.inputs[i]?.name ?? "", tensor]));
      const keep = model.outputs.map(({ name }) => name);
      const run = async (): Promise<number> => {
        const before = performance.now();
        for (const output of Object.values<Package.Tensor>(await model.run(inputs, { keep }))) output.dispose();
        return performance.now() - before;
      };
      await run();
      const first = performance.now() - ready;

      const times: number[] = [];
      for (const end = performance.now() + seconds * 1000; times.length < 5 || performance.now() < end;)
        times.push(await run());
      times.sort((a, b) => a - b);
      const rounded = (value = NaN): number => Number(value.toPrecision(4));
      return {
        case: one.name,
        error: rounded(await checkCase(engine, "bench", one, { precision })),
        median_ms: rounded(times[times.length >> 1]),
        min_ms: rounded(times[0]),
        engine_ms: rounded(ready - start),
        first_ms: rounded(first),
        renderer: engine.renderer,
      };
    },
    [precision, seconds] as const,
  );
}

/** From a new `VideoFrame` through the model to a canvas, and to the host. */
async function soak(page: Page, precision: Precision, frames: number): Promise<void> {
  const state = await page.evaluateHandle(async (precision) => {
    const canvas = new OffscreenCanvas(320, 180);
    const engine = await (globalThis as Globals).createEngine({ canvas });
    const photo = await createImageBitmap(await (await fetch("samples/astronaut.png")).blob());
    return { canvas, engine, photo, model: await engine.loadModel("samples/selfie.tflite", { precision }) };
  }, precision);
  const inspector = await page.context().newCDPSession(page);
  const stretch = Math.ceil(frames / 10);
  for (let done = stretch; done <= stretch * 10; done += stretch) {
    const stats = await state.evaluate(async ({ canvas, engine, photo, model }, count) => {
      for (let i = 0; i < count; i++) {
        const picture = new VideoFrame(photo, { timestamp: i });
        await model.run({ input_1: picture }, i % 2 === 0 ? { into: { activation_10: canvas } } : {});
        picture.close();
      }
      return engine.stats;
    }, stretch);
    await inspector.send("HeapProfiler.collectGarbage");
    const { usedSize } = await inspector.send("Runtime.getHeapUsage");
    console.log(JSON.stringify({ frames: done, ...stats, scriptBytes: usedSize }));
  }
}

const { values: options, positionals: cases } = parseArgs({
  allowPositionals: true,
  options: {
    precision: { type: "string", default: "fp32" },
    seconds: { type: "string", default: "1.5" },
    frames: { type: "string" },
  },
});
const precision = options.precision as Precision;
process.env.MESA_SHADER_CACHE_DISABLE = "true";
copyFileSync(`${root}bindings/web/tests/blank.html`, `${site}/blank.html`);
const server = await serve(site);

async function inNewBrowser(work: (page: Page) => Promise<void>): Promise<void> {
  const browser = await launch();
  try {
    const page = await open(browser, `${server.url}blank.html`);
    await page.waitForTimeout(2000); // a new browser is still busy starting
    await work(page);
  } finally {
    await browser.close();
  }
}

try {
  if (options.frames) await inNewBrowser((page) => soak(page, precision, Number(options.frames)));
  for (const folder of cases) {
    rmSync(`${site}/bench`, { recursive: true, force: true });
    execFileSync("node", [`${root}bindings/web/tools/pack-cases.ts`, `${site}/bench`, folder]);
    await inNewBrowser(async (page) => {
      console.log(JSON.stringify(await timeCase(page, precision, Number(options.seconds))));
    });
  }
} finally {
  await server.close();
}
