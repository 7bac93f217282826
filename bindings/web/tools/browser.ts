// Serves a folder on this machine, and opens it in Chromium: the one on the PATH, or the one that CHROMIUM names.
import { execFileSync } from "node:child_process";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";

import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { preview } from "vite";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const site = `${root}build/web/site`;

export interface Server {
  url: string;
  close(): Promise<void>;
}

export async function serve(folder: string, port = 0): Promise<Server> {
  // An isolated page has the finest timers.
  const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
  const server = await preview({
    root: dirname(folder),
    configFile: false,
    appType: "mpa",
    build: { outDir: basename(folder) },
    preview: { host: "127.0.0.1", port, headers },
  });
  return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
}

/** GLTENSOR_ANGLE chooses what WebGL runs on. By default it is the system's own OpenGL ES. */
export function launch(...flags: string[]): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const gpu = [
    "--use-gl=angle",
    `--use-angle=${process.env.GLTENSOR_ANGLE ?? "gles-egl"}`,
    "--ignore-gpu-blocklist",
    "--disable-gpu-watchdog",
  ];
  const quiet = ["quic", "background-networking", "component-update", "sync"].map((feature) => `--disable-${feature}`);
  return chromium.launch({ executablePath, args: [...gpu, ...quiet, ...flags] });
}

/** `complaints` gathers its uncaught errors, and what WebGL says of a wrong or a slow call. */
export async function open(
  browser: Browser,
  url: string,
  options: BrowserContextOptions = {},
): Promise<Page & { complaints: string[] }> {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(300_000);
  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (/INVALID_|GL ERROR|written again/.test(message.text())) complaints.push(message.text());
  });
  await page.goto(url);
  return Object.assign(page, { complaints });
}
