// What the three parts of the page share.
import { type Engine, GltensorError } from "gltensor";

export function element<T extends HTMLElement>(id: string, Kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof Kind)) throw new Error(`the page has no #${id}`);
  return found;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const milliseconds = (time: number): string => `${time.toFixed(time < 100 ? 1 : 0)} ms`;

/** The median time of a second's runs, and of at least three. */
export async function timeOf(run: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (const end = performance.now() + 1000; times.length < 3 || performance.now() < end;) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return median(times);
}

/** A line that says what a part is doing, with a bar while that takes time. */
export class Status {
  readonly #line: HTMLElement;
  readonly #text = document.createElement("span");
  readonly #bar = document.createElement("progress");

  constructor(id: string) {
    this.#line = element(id, HTMLElement);
    this.#line.append(this.#text, this.#bar);
    this.say("");
  }

  say(text: string, kind: "plain" | "busy" | "fault" = "plain"): void {
    this.#text.textContent = text;
    this.#line.dataset.kind = kind;
    this.#bar.hidden = kind !== "busy";
  }

  /** With no share, the bar only moves. */
  busy(text: string, share = NaN): void {
    this.say(text, "busy");
    if (Number.isFinite(share)) this.#bar.value = share;
    else this.#bar.removeAttribute("value");
  }

  /** Does some work, again if the context is lost meanwhile, and shows what goes wrong. */
  async attempt(engine: Engine, work: () => Promise<void>): Promise<void> {
    for (let losses = 0; ; losses++) {
      try {
        await engine.recover();
        await work();
        return;
      } catch (error) {
        if (!(error instanceof GltensorError && error.code === "context_lost" && losses < 2)) {
          this.say(messageOf(error), "fault");
          return;
        }
        this.busy("The browser has reset the GPU. Waiting for it to come back…");
      }
    }
  }
}
