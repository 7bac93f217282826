import { createEngine, GltensorError } from "gltensor";

import { startBlurPart } from "./blur-part.js";
import { startDevicePart } from "./device-part.js";
import { startModelPart } from "./model-part.js";
import { element, messageOf, Status } from "./page.js";

const status = new Status("page-status");
try {
  status.busy("Starting…");
  const photo = Object.assign(new Image(), { src: "samples/astronaut.png" });
  const [engine] = await Promise.all([createEngine(), photo.decode()]);
  status.say(`Running on ${engine.renderer}`);
  startModelPart(engine, photo);
  startDevicePart(engine, photo);
  await startBlurPart(engine, photo);
} catch (error) {
  const lacksWebGl = error instanceof GltensorError && error.code === "no_context";
  const advice =
    "This browser has no WebGL 2. Turn on hardware acceleration in its settings, or open this page in a current Chrome, Firefox or Safari.";
  status.say(lacksWebGl ? advice : `The page could not start: ${messageOf(error)}`, "fault");
  element("parts", HTMLElement).hidden = true;
}
