// The packed tarball, in a project of a user's.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";

import { build, createServer } from "vite";

import { launch, open, root, serve, site } from "../tools/browser.ts";

const project = realpathSync(mkdtempSync(`${tmpdir()}/gltensor-`));
const npm = (...words) =>
  execFileSync("npm", [...words, "--loglevel=error"], { cwd: project, encoding: "utf8" }).trim();
const [, example] = /```js\n([^]*?)```/.exec(readFileSync(`${root}bindings/web/README.md`, "utf8"));
const page = `<!doctype html><link rel="icon" href="data:,"><canvas></canvas><script type="module" src="./main.js"></script>`;

writeFileSync(`${project}/package.json`, JSON.stringify({ private: true, type: "module" }));
npm("install", "--offline", "--no-audit", "--no-fund", `./${npm("pack", `${root}bindings/web`)}`);
writeFileSync(`${project}/main.js`, example);
writeFileSync(`${project}/index.html`, page);
cpSync(`${site}/samples`, `${project}/public`, { recursive: true });

const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(project, { recursive: true });
});

async function expectExample(url, server) {
  const tab = await open(browser, "about:blank");
  try {
    const said = new Promise((resolve, reject) => {
      tab.on("console", (message) => message.text().startsWith("The person") && resolve(message.text()));
      tab.on("pageerror", reject);
    });
    await tab.goto(url);
    assert.equal(await said, "The person fills 54% of the photo.");
  } finally {
    await tab.close();
    await server.close();
  }
}

const settings = { root: project, configFile: false, logLevel: "warn" };

test("the README's example runs from Vite's development server", async () => {
  const server = await (await createServer({ ...settings, server: { host: "127.0.0.1", port: 0 } })).listen();
  await expectExample(server.resolvedUrls.local[0], server);
});

test("it runs from Vite's build", async () => {
  await build(settings);
  const server = await serve(`${project}/dist`);
  await expectExample(server.url, server);
});

test("it runs from a script tag, with no bundler", async () => {
  const folder = `${project}/plain`;
  cpSync(`${project}/public`, folder, { recursive: true });
  cpSync(`${project}/node_modules/gltensor/dist`, `${folder}/gltensor`, { recursive: true });
  writeFileSync(`${folder}/main.js`, example.replace('"gltensor"', '"./gltensor/index.js"'));
  writeFileSync(`${folder}/index.html`, page);
  const server = await serve(folder);
  await expectExample(server.url, server);
});

test("its types hold that example", () => {
  const typed = example.replace('("canvas")', '("canvas")!');
  writeFileSync(`${project}/main.ts`, typed);
  const flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext"];
  execFileSync(`${root}bindings/web/node_modules/.bin/tsc`, [...flags, "main.ts"], { cwd: project, stdio: "inherit" });
});
