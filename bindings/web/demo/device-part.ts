import type { Engine } from "gltensor";

import { casesIn, checkCase } from "./cases.js";
import { element, messageOf, milliseconds, Status, timeOf } from "./page.js";

/** Those of `gltensor check`. Only TensorFlow Lite's cases in floats and the ONNX ones have no quantised layers. */
const toleranceFor = (name: string): number => (/-(float|onnx)$|^onnx-/.test(name) ? 1e-3 : 0.1);

async function checkAll(engine: Engine, status: Status): Promise<{ lines: string[]; faults: number }> {
  const cases = await casesIn("cases");
  const lines = [];
  let faults = 0;
  for (const [i, one] of cases.entries()) {
    status.busy(`Checking ${one.name}…`, i / cases.length);
    const verdict = await checkCase(engine, "cases", one).then(
      (error) =>
        error <= toleranceFor(one.name) ? `pass   ${one.name}` : `WRONG  ${one.name}: error ${error.toPrecision(2)}`,
      (error: unknown) => `FAILED ${one.name}: ${messageOf(error)}`,
    );
    lines.push(verdict);
    if (!verdict.startsWith("pass")) faults++;
  }
  return { lines, faults };
}

async function timeAll(engine: Engine, status: Status, photo: HTMLImageElement): Promise<string[]> {
  const lines = [];
  for (const precision of ["fp32", "fp16", "fp16-arithmetic"] as const) {
    status.busy(`Timing selfie segmentation in ${precision}…`);
    const model = await engine.loadModel("samples/selfie.tflite", { precision });
    try {
      const run = (): ReturnType<typeof model.run> => model.run({ input_1: { picture: photo, std: 255 } });
      const start = performance.now();
      const mask = (await run()).activation_10?.data as Float32Array;
      const first = milliseconds(performance.now() - start);
      const person = (100 * mask.reduce((a, b) => a + b)) / mask.length;
      lines.push(
        `${precision}: ${milliseconds(await timeOf(run))}, first ${first}, person ${person.toFixed(1)}% (54.0% is right)`,
      );
    } finally {
      model.dispose();
    }
  }
  return lines;
}

export function startDevicePart(engine: Engine, photo: HTMLImageElement): void {
  const status = new Status("device-status");
  const button = element("test", HTMLButtonElement);
  const copy = element("copy", HTMLButtonElement);
  const report = element("report", HTMLTextAreaElement);

  const test = async (): Promise<void> => {
    const { lines, faults } = await checkAll(engine, status);
    const times = await timeAll(engine, status, photo);
    const { gl } = engine;
    const limits = (["MAX_TEXTURE_SIZE", "MAX_DRAW_BUFFERS", "MAX_UNIFORM_BLOCK_SIZE"] as const).map(
      (name) => `${name} ${String(gl.getParameter(gl[name]))}`,
    );
    const extensions = (gl.getSupportedExtensions() ?? []).filter((name) => /float|parallel/.test(name));
    const summary = `${lines.length - faults} of ${lines.length} cases pass`;
    report.value = [
      engine.renderer,
      summary,
      "",
      "Selfie segmentation, 256x256",
      ...times,
      "",
      ...lines,
      "",
      navigator.userAgent,
      ...limits,
      ...extensions,
    ].join("\n");
    report.hidden = copy.hidden = false;
    status.say(
      `${summary}. ${faults > 0 ? "Please send us this report." : "We would be glad of this report."}`,
      faults > 0 ? "fault" : "plain",
    );
  };

  button.disabled = false;
  button.onclick = () => {
    button.disabled = report.hidden = copy.hidden = true;
    void status.attempt(engine, test).finally(() => (button.disabled = false));
  };
  copy.onclick = async () => {
    report.select();
    try {
      await navigator.clipboard.writeText(report.value);
      status.say("The report has been copied.");
    } catch {
      status.say("The report is selected. Copy it with your browser's own command.");
    }
  };
}
