import type { Engine } from "gltensor";

import { BackgroundBlur } from "./background-blur.js";
import { element, median, milliseconds, Status } from "./page.js";

function cameraAdvice(error: unknown): string {
  const name = error instanceof Error ? error.name : "";
  if (!isSecureContext) return "A browser gives its camera only to a page on HTTPS or localhost. Open this one there.";
  if (name === "NotAllowedError")
    return "The camera is blocked. Allow it in this site's settings, by the address bar, and try again.";
  if (name === "NotReadableError") return "Another program is using the camera. Close it, and try again.";
  return "No camera was found. Connect one and try again, or stay with the photo.";
}

export async function startBlurPart(engine: Engine, photo: HTMLImageElement): Promise<void> {
  const status = new Status("blur-status");
  const canvas = element("blur-canvas", HTMLCanvasElement);
  const time = element("blur-time", HTMLElement);
  const button = element("camera", HTMLButtonElement);
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  let stream: MediaStream | undefined;
  let blur: BackgroundBlur | undefined;

  const load = async (): Promise<BackgroundBlur> => {
    const onProgress = (bytes: number, total: number): void => status.busy("Fetching the model…", bytes / total);
    onProgress(0, 0);
    const model = await engine.loadModel("samples/selfie.tflite", { precision: "fp16", onProgress });
    status.busy("Compiling its shaders…");
    return new BackgroundBlur(engine, model);
  };

  /** The camera goes on for as long as it is chosen, and the photo for long enough to be timed. */
  const show = async (): Promise<void> => {
    const shown = stream;
    blur ??= await load();
    const times: number[] = [];
    for (let frame = 0; stream === shown && (shown ?? frame < 12); frame++) {
      const [width, height] = shown ? [video.videoWidth, video.videoHeight] : [photo.naturalWidth, photo.naturalHeight];
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      const start = performance.now();
      await blur.draw(shown ? video : photo, canvas);
      if (frame === 0) status.say(shown ? "This is your camera, live." : "This is a sample photo, by NASA.");
      else times.push(performance.now() - start);
      if (times.length > 30) times.shift();
      if (times.length > 0) time.textContent = `${milliseconds(median(times))} a frame`;
      await new Promise(requestAnimationFrame);
    }
  };

  const toggle = async (): Promise<void> => {
    if (stream) {
      for (const track of stream.getTracks()) track.stop();
      stream = undefined;
    } else {
      const opened = await navigator.mediaDevices.getUserMedia({
        video: { facingMode: "user", width: 1280, height: 720 },
      });
      video.srcObject = opened;
      await video.play();
      stream = opened;
    }
    button.textContent = stream ? "Use the photo" : "Use my camera";
    canvas.classList.toggle("mirrored", stream !== undefined);
    void status.attempt(engine, show);
  };

  await status.attempt(engine, show);
  button.disabled = false;
  button.onclick = () => {
    button.disabled = true;
    toggle()
      .catch((error: unknown) => status.say(cameraAdvice(error), "fault"))
      .finally(() => (button.disabled = false));
  };
}
