import type { Engine, Frame, Input, Model, PictureOptions, Port, TensorData } from "gltensor";

import { element, milliseconds, Status, timeOf } from "./page.js";

const ranges: Record<string, PictureOptions> = {
  stated: {},
  signed: { mean: 127.5, std: 127.5 },
  imagenet: { mean: [123.675, 116.28, 103.53], std: [58.395, 57.12, 57.375] },
  bytes: { std: 1 },
};

const described = ({ name, type, shape }: Port): string =>
  `${name}: ${type} [${(shape ?? ["…"]).map((size) => size ?? "?").join(", ")}]`;

/** Where the rows of something with these sizes are, if it is like a picture. */
function rowAxis(shape: (number | null)[]): number | undefined {
  const isChannels = (size: number | null | undefined): boolean => size === 1 || size === 3 || size === 4;
  const axis = isChannels(shape.at(-3)) ? shape.length - 2 : isChannels(shape.at(-1)) ? shape.length - 3 : -1;
  const isWide = shape.slice(axis, axis + 2).every((size) => size === null || size > 4);
  return shape.length >= 3 && shape.length <= 4 && axis >= 0 && isWide ? axis : undefined;
}

/** The picture, at sides that most networks can halve five times, or else zeros. */
function inputFor(port: Port, picture: Frame, range: PictureOptions): Input {
  const declared = port.shape ?? [1, 3, null, null];
  const rows = rowAxis(declared);
  const shape = declared.map((size, axis) => size ?? (rows === axis || rows === axis - 1 ? 256 : 1));
  if (rows !== undefined) return { picture, shape, ...range };
  return { data: new Uint8Array(shape.reduce((a, b) => a * b, 1)), shape };
}

function largestIn({ data }: TensorData): string {
  const largest: [number, number][] = [];
  for (let i = 0; i < data.length; i++) {
    const value = Number(data[i]);
    if (largest.length < 5 || value > (largest[4]?.[1] ?? 0))
      largest.splice(0, 5, ...[...largest, [i, value] as [number, number]].sort((a, b) => b[1] - a[1]).slice(0, 5));
  }
  return largest.map(([i, value]) => `${Number(value.toPrecision(4))} at ${i}`).join(", ");
}

function figure(caption: string, content: HTMLElement): HTMLElement {
  const made = document.createElement("figure");
  made.append(Object.assign(document.createElement("figcaption"), { textContent: caption }), content);
  return made;
}

export function startModelPart(engine: Engine, photo: HTMLImageElement): void {
  const status = new Status("model-status");
  const zone = element("drop", HTMLElement);
  const chooser = element("files", HTMLInputElement);
  const range = element("range", HTMLSelectElement);
  const results = element("results", HTMLElement);
  let model: Model | undefined;
  let [modelName, pictureName] = ["", "the sample photo"];
  let picture: Frame = photo;
  let queue = Promise.resolve();

  const take = async (file: File): Promise<void> => {
    status.busy(`Reading ${file.name}…`);
    if (file.type.startsWith("image/")) {
      picture = await createImageBitmap(file).catch(() =>
        Promise.reject(new Error(`This browser cannot decode ${file.name}. Try a PNG or a JPEG.`)),
      );
      pictureName = file.name;
    } else {
      const loaded = await (file.name.endsWith(".gltplan") ? engine.loadPlan(file) : engine.loadModel(file));
      model?.dispose();
      [model, modelName] = [loaded, file.name];
    }
  };

  const run = async (model: Model): Promise<void> => {
    status.busy("Compiling its shaders…");
    const scaling = ranges[range.value] ?? {};
    const inputs = Object.fromEntries(model.inputs.map((port) => [port.name, inputFor(port, picture, scaling)]));
    const outputs = await model.run(inputs);
    const into: Record<string, { picture: HTMLCanvasElement } & PictureOptions> = {};
    const figures = Object.entries(outputs).map(([name, output]) => {
      const rows = rowAxis(output.shape);
      const caption = described({ name, ...output });
      if (rows === undefined)
        return figure(
          caption,
          Object.assign(document.createElement("p"), { textContent: `Largest: ${largestIn(output)}` }),
        );
      const canvas = Object.assign(document.createElement("canvas"), {
        height: output.shape[rows],
        width: output.shape[rows + 1],
      });
      // A mask is not scaled as the picture was.
      into[name] = { picture: canvas, ...(output.data.length > canvas.width * canvas.height && scaling) };
      return figure(caption, canvas);
    });
    await model.run(inputs, { into });
    results.replaceChildren(...figures);
    status.busy("Timing it…");
    const time = await timeOf(() => model.run(inputs));
    status.say(
      `${modelName} takes ${milliseconds(time)} on ${pictureName}. Its inputs are ${model.inputs.map(described).join("; ")}.`,
    );
  };

  const update = (files: File[]): void => {
    queue = queue.then(() =>
      status.attempt(engine, async () => {
        results.replaceChildren();
        for (const file of files) await take(file);
        if (model) await run(model);
        else status.say("Now add a model.");
      }),
    );
  };

  chooser.disabled = false;
  chooser.onchange = () => {
    update(Array.from(chooser.files ?? []));
    chooser.value = "";
  };
  range.onchange = () => update([]);
  for (const kind of ["dragover", "dragleave", "drop"] as const) {
    document.addEventListener(kind, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") update(Array.from(event.dataTransfer?.files ?? []));
    });
  }
}
