// The functions that the module imports, which src/gl/platform/api.h lists. Emscripten's own cannot put back what a
// host has bound, since they know only their own objects.
import type { Driver } from "./driver.js";
import { programFunctions } from "./programs.js";
import { queryFunctions } from "./queries.js";

export type Functions = Record<string, (...values: never[]) => unknown>;

/** These take and give numbers alone. */
const plain = [
  "activeTexture",
  "checkFramebufferStatus",
  "disable",
  "drawArrays",
  "enable",
  "enableVertexAttribArray",
  "endQuery",
  "finish",
  "flush",
  "frontFace",
  "hint",
  "isEnabled",
  "pauseTransformFeedback",
  "pixelStorei",
  "resumeTransformFeedback",
  "texParameteri",
  "texStorage2D",
  "texStorage3D",
  "viewport",
] as const;

function objectFunctions(driver: Driver): Functions {
  const { gl, heap, names } = driver;
  const functions: Functions = {};
  const kinds = {
    Buffer: "Buffers",
    Framebuffer: "Framebuffers",
    Query: "Queries",
    Sampler: "Samplers",
    Texture: "Textures",
    VertexArray: "VertexArrays",
  } as const;
  for (const kind of Object.keys(kinds) as (keyof typeof kinds)[]) {
    functions[`Gen${kinds[kind]}`] = (count: number, at: number) => {
      driver.hasMadeObjects = true;
      for (let i = 0; i < count; i++) heap.u32[at / 4 + i] = names.hold(gl[`create${kind}`]());
    };
    functions[`Delete${kinds[kind]}`] = (count: number, at: number) => {
      for (const name of heap.u32.subarray(at / 4, at / 4 + count)) {
        gl[`delete${kind}`](names.object(name));
        names.release(name);
      }
    };
  }
  return {
    ...functions,
    IsTexture: (name: number) => gl.isTexture(names.object(name)),
    FenceSync: (condition: number, flags: number) => names.hold(gl.fenceSync(condition, flags)),
    IsSync: (name: number) => names.object(name) instanceof WebGLSync,
    ClientWaitSync: (name: number) => gl.clientWaitSync(names.object(name), 0, 0),
    WaitSync: (name: number) => gl.waitSync(names.object(name), 0, gl.TIMEOUT_IGNORED),
    DeleteSync: (name: number) => {
      gl.deleteSync(names.object(name));
      names.release(name);
    },
    BeginQuery: (target: number, name: number) => gl.beginQuery(target, names.object(name)),
    BindBufferBase: (target: number, index: number, name: number) =>
      gl.bindBufferBase(target, index, names.object(name)),
    BindBufferRange: (target: number, index: number, name: number, offset: number, size: number) =>
      gl.bindBufferRange(target, index, names.object(name), offset, size),
    BindBuffer: (target: number, name: number) => gl.bindBuffer(target, names.object(name)),
    BindFramebuffer: (target: number, name: number) => gl.bindFramebuffer(target, names.object(name)),
    BindSampler: (unit: number, name: number) => gl.bindSampler(unit, names.object(name)),
    BindTexture: (target: number, name: number) => gl.bindTexture(target, names.object(name)),
    BindVertexArray: (name: number) => gl.bindVertexArray(names.object(name)),
    SamplerParameteri: (name: number, parameter: number, value: number) =>
      gl.samplerParameteri(names.object(name), parameter, value),
    FramebufferTexture2D: (target: number, attachment: number, kind: number, name: number, level: number) =>
      gl.framebufferTexture2D(target, attachment, kind, names.object(name), level),
    FramebufferTextureLayer: (target: number, attachment: number, name: number, level: number, layer: number) =>
      gl.framebufferTextureLayer(target, attachment, names.object(name), level, layer),
  };
}

function transferFunctions({ gl, heap }: Driver): Functions {
  /** WebGL wants a view of the pixels' own type, and a place in that. */
  const pixelsAt = (type: number, at: number): [ArrayBufferView, number] => {
    if (type === gl.UNSIGNED_BYTE) return [heap.u8, at];
    if (type === gl.HALF_FLOAT) return [heap.u16, at / 2];
    return [type === gl.FLOAT ? heap.f32 : type === gl.INT ? heap.i32 : heap.u32, at / 4];
  };
  const isOffset = (binding: number): boolean => gl.getParameter(binding) !== null;
  type Area = [x: number, y: number, width: number, height: number, format: number];
  type Box = [x: number, y: number, z: number, width: number, height: number, depth: number, format: number];
  return {
    BufferData: (target: number, size: number, at: number, usage: number) =>
      at === 0 ? gl.bufferData(target, size, usage) : gl.bufferData(target, heap.u8, usage, at, size),
    BufferSubData: (target: number, offset: number, size: number, at: number) =>
      gl.bufferSubData(target, offset, heap.u8, at, size),
    GetBufferSubData: (target: number, offset: number, size: number, at: number) =>
      gl.getBufferSubData(target, offset, heap.u8, at, size),
    ReadPixels: (...[x, y, width, height, format, type, at]: [...Area, number, number]) =>
      isOffset(gl.PIXEL_PACK_BUFFER_BINDING)
        ? gl.readPixels(x, y, width, height, format, type, at)
        : gl.readPixels(x, y, width, height, format, type, ...pixelsAt(type, at)),
    TexSubImage2D: (
      ...[target, level, x, y, width, height, format, type, at]: [number, number, ...Area, number, number]
    ) =>
      isOffset(gl.PIXEL_UNPACK_BUFFER_BINDING)
        ? gl.texSubImage2D(target, level, x, y, width, height, format, type, at)
        : gl.texSubImage2D(target, level, x, y, width, height, format, type, ...pixelsAt(type, at)),
    TexSubImage3D: (
      ...[target, level, x, y, z, width, height, depth, format, type, at]: [number, number, ...Box, number, number]
    ) =>
      isOffset(gl.PIXEL_UNPACK_BUFFER_BINDING)
        ? gl.texSubImage3D(target, level, x, y, z, width, height, depth, format, type, at)
        : gl.texSubImage3D(target, level, x, y, z, width, height, depth, format, type, ...pixelsAt(type, at)),
  };
}

function drawFunctions({ gl, heap }: Driver): Functions {
  const list = (count: number, at: number): number[] => Array.from(heap.u32.subarray(at / 4, at / 4 + count));
  return {
    ClearBufferfv: (buffer: number, index: number, at: number) => gl.clearBufferfv(buffer, index, heap.f32, at / 4),
    ClearBufferiv: (buffer: number, index: number, at: number) => gl.clearBufferiv(buffer, index, heap.i32, at / 4),
    ClearBufferuiv: (buffer: number, index: number, at: number) => gl.clearBufferuiv(buffer, index, heap.u32, at / 4),
    ColorMask: (r: number, g: number, b: number, a: number) => gl.colorMask(r !== 0, g !== 0, b !== 0, a !== 0),
    DepthRangef: (near: number, far: number) => gl.depthRange(near, far),
    DrawBuffers: (count: number, at: number) => gl.drawBuffers(list(count, at)),
    InvalidateFramebuffer: (target: number, count: number, at: number) =>
      gl.invalidateFramebuffer(target, list(count, at)),
    VertexAttribPointer: (
      index: number,
      size: number,
      type: number,
      normalizes: number,
      stride: number,
      offset: number,
    ) => gl.vertexAttribPointer(index, size, type, normalizes !== 0, stride, offset),
  };
}

export function glFunctions(driver: Driver): WebAssembly.ModuleImports {
  const { gl } = driver;
  const capitalized = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
  return {
    ...Object.fromEntries(plain.map((name) => [capitalized(name), gl[name].bind(gl)])),
    ...objectFunctions(driver),
    ...transferFunctions(driver),
    ...drawFunctions(driver),
    ...programFunctions(driver),
    ...queryFunctions(driver),
  };
}
