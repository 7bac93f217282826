// The module's functions that ask about the context.
import type { Driver } from "./driver.js";
import type { Functions } from "./functions.js";

// OpenGL ES has these, and WebGL has not.
const majorVersion = 0x821b;
const minorVersion = 0x821c;
const extensionCount = 0x821d;
const contextLost = 0x0507;

export function queryFunctions(driver: Driver): Functions {
  const { gl, heap, names } = driver;
  const numbersIn = (value: unknown): number[] => {
    if (typeof value !== "object" || value === null) return [Number(value)];
    return Symbol.iterator in value ? Array.from(value as Iterable<unknown>, Number) : [names.borrow(value)];
  };
  const parameter = (name: number): number[] => {
    if (name === majorVersion || name === minorVersion) return [name === majorVersion ? 3 : 0];
    return name === extensionCount ? [driver.extensions.length] : numbersIn(gl.getParameter(name));
  };
  const putWide = ([value = 0]: number[], at: number): void => heap.view.setBigInt64(at, BigInt(value), true);

  const strings = new Map<string, number>();
  const lasting = (text: string): number => {
    if (!strings.has(text)) strings.set(text, heap.copyOfText(text));
    return strings.get(text) ?? 0;
  };
  const described = (name: number): string => {
    if (name === gl.VERSION) return "OpenGL ES 3.0 (WebGL 2.0)";
    const unmasked = gl.getExtension("WEBGL_debug_renderer_info");
    return String(gl.getParameter(name === gl.RENDERER && unmasked ? unmasked.UNMASKED_RENDERER_WEBGL : name));
  };

  return {
    GetError: () => (gl.isContextLost() ? contextLost : driver.checksEveryCall ? gl.getError() : gl.NO_ERROR),
    GetString: (name: number) => lasting(described(name)),
    GetStringi: (_name: number, index: number) => lasting(driver.extensions[index] ?? ""),
    GetIntegerv: (name: number, at: number) => heap.i32.set(parameter(name), at / 4),
    GetFloatv: (name: number, at: number) => heap.f32.set(parameter(name), at / 4),
    GetInteger64v: (name: number, at: number) => putWide(parameter(name), at),
    GetIntegeri_v: (name: number, index: number, at: number) =>
      heap.i32.set(numbersIn(gl.getIndexedParameter(name, index)), at / 4),
    GetInteger64i_v: (name: number, index: number, at: number) =>
      putWide(numbersIn(gl.getIndexedParameter(name, index)), at),
    GetTexParameteriv: (target: number, name: number, at: number) =>
      heap.i32.set(numbersIn(gl.getTexParameter(target, name)), at / 4),
    GetQueryiv: (target: number, name: number, at: number) =>
      heap.i32.set(numbersIn(gl.getQuery(target, name)), at / 4),
    GetQueryObjectuiv: (query: number, name: number, at: number) =>
      heap.u32.set(numbersIn(gl.getQueryParameter(names.object(query), name)), at / 4),
  };
}
