// The demo page. It leaves screenshots in build/web.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch, open, root, serve, site } from "../tools/browser.ts";

const server = await serve(site);
const browser = await launch("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream");
after(() => Promise.all([browser.close(), server.close()]));

const says = (page, id, text) =>
  page
    .locator(id, { hasText: text })
    .or(page.locator(`${id}[data-kind=fault]`))
    .innerText();

test("the three parts work, and nothing leaves the browser", async () => {
  const page = await open(browser, "about:blank", {
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const sent = [];
  page.on(
    "request",
    (request) => (request.method() !== "GET" || !request.url().startsWith(server.url)) && sent.push(request.url()),
  );
  await page.goto(server.url);
  assert.match(await says(page, "#blur-status", "sample photo"), /sample photo/);
  await page.locator("#camera:enabled").waitFor();
  assert.match(await page.innerText("#blur-time"), /\d ms a frame/);
  const [background, person] = await page.evaluate(() => {
    const pen = new OffscreenCanvas(512, 512).getContext("2d");
    const detail = (source, x, y) => {
      pen.drawImage(source, 0, 0);
      return pen
        .getImageData(x, y, 60, 60)
        .data.reduce((sum, value, i, all) => sum + (i >= 4 && i % 240 >= 4 ? (value - all[i - 4]) ** 2 : 0), 0);
    };
    const photo = Object.assign(new Image(), { src: "samples/astronaut.png" });
    return photo.decode().then(() =>
      [
        [10, 30],
        [190, 90],
      ].map((at) => detail(document.getElementById("blur-canvas"), ...at) / detail(photo, ...at)),
    );
  });
  assert.ok(background < 0.3 && person > 0.9, `${background} and ${person} of the detail are left`);

  await page.setInputFiles("#files", `${root}README.md`);
  assert.match(await says(page, "#model-status", "takes"), /ONNX/);
  await page.setInputFiles("#files", [`${root}build/samples/ppocr-det.onnx`, `${root}build/samples/page.png`]);
  assert.match(
    await page.locator("#model-status", { hasText: "takes" }).innerText(),
    /ppocr-det.onnx takes .* on page.png/,
  );
  assert.equal(await page.locator("#results canvas").count(), 1);

  await page.click("#test");
  assert.match(await says(page, "#device-status", "cases pass"), /^(\d+) of \1 cases pass/);
  await page.click("#copy");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /fp16: .* ms.* person 54\.\d%/);

  await page.screenshot({ path: `${root}build/web/wide.png`, fullPage: true });
  await page.setViewportSize({ width: 360, height: 740 });
  await page.screenshot({ path: `${root}build/web/narrow.png`, fullPage: true });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

  await page.click("#camera");
  assert.match(await says(page, "#blur-status", "live"), /live/);
  await page.click("#camera");
  assert.match(await says(page, "#blur-status", "sample photo"), /sample photo/);
  assert.deepEqual([page.complaints, sent], [[], []]);
  await page.close();
});

test("it says what to do with no camera, and with no WebGL 2", async () => {
  const page = await open(browser, "about:blank");
  await page.addInitScript(
    () => (navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotAllowedError"))),
  );
  await page.goto(server.url);
  await page.click("#camera");
  assert.match(await says(page, "#blur-status", "blocked"), /Allow it in/);
  await page.addInitScript(() => (OffscreenCanvas.prototype.getContext = () => null));
  await page.reload();
  assert.match(await says(page, "#page-status", "Running"), /hardware acceleration/);
  await page.close();
});
