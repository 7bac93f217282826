// The module's functions for shaders, programs and uniforms.
import type { Driver } from "./driver.js";
import type { Functions } from "./functions.js";

const completionStatus = 0x91b1;

function uniformFunctions({ gl, heap, names }: Driver): Functions {
  const locations = new WeakMap<WebGLProgram, WebGLUniformLocation[]>();
  const locationsOf = (program: WebGLProgram): WebGLUniformLocation[] => {
    if (!locations.has(program)) locations.set(program, []);
    return locations.get(program) ?? [];
  };
  let inUse: WebGLUniformLocation[] = [];
  const functions: Functions = {
    UseProgram: (name: number) => {
      gl.useProgram(names.object(name));
      inUse = name === 0 ? [] : locationsOf(names.object(name));
    },
    GetUniformLocation: (name: number, at: number) => {
      const location = gl.getUniformLocation(names.object(name), heap.text(at));
      return location ? locationsOf(names.object(name)).push(location) - 1 : -1;
    },
  };
  for (const size of [1, 2, 3, 4] as const) {
    for (const [suffix, view] of [
      ["fv", "f32"],
      ["iv", "i32"],
      ["uiv", "u32"],
    ] as const) {
      const send = gl[`uniform${size}${suffix}`].bind(gl) as (...values: unknown[]) => void;
      functions[`Uniform${size}${suffix}`] = (location: number, count: number, at: number) =>
        send(inUse[location] ?? null, heap[view], at / 4, count * size);
    }
  }
  for (const shape of ["2", "3", "4", "2x3", "2x4", "3x2", "3x4", "4x2", "4x3"] as const) {
    const size = Number(shape.at(0)) * Number(shape.at(-1));
    functions[`UniformMatrix${shape}fv`] = (location: number, count: number, _transposes: number, at: number) =>
      gl[`uniformMatrix${shape}fv`](inUse[location] ?? null, false, heap.f32, at / 4, count * size);
  }
  return functions;
}

export function programFunctions(driver: Driver): Functions {
  const { gl, heap, names } = driver;
  const putText = (text: string | null | undefined, capacity: number, lengthAt: number, at: number): void => {
    const { written } = new TextEncoder().encodeInto(text ?? "", heap.u8.subarray(at, at + capacity - 1));
    heap.u8[at + written] = 0;
    heap.i32[lengthAt / 4] = written;
  };
  const describing =
    (query: "getActiveAttrib" | "getActiveUniform") =>
    (
      name: number,
      index: number,
      capacity: number,
      lengthAt: number,
      sizeAt: number,
      typeAt: number,
      at: number,
    ): void => {
      const info = gl[query](names.object(name), index);
      heap.i32[sizeAt / 4] = info?.size ?? 0;
      heap.i32[typeAt / 4] = info?.type ?? 0;
      putText(info?.name, capacity, lengthAt, at);
    };
  return {
    ...uniformFunctions(driver),
    CreateShader: (type: number) => names.hold(gl.createShader(type)),
    CreateProgram: () => {
      driver.hasMadeObjects = true;
      return names.hold(gl.createProgram());
    },
    DeleteShader: (name: number) => {
      gl.deleteShader(names.object(name));
      names.release(name);
    },
    DeleteProgram: (name: number) => {
      driver.forget(names.object(name));
      gl.deleteProgram(names.object(name));
      names.release(name);
    },
    // The library gives each shader one string.
    ShaderSource: (name: number, _count: number, textAt: number, lengthAt: number) =>
      gl.shaderSource(
        names.object(name),
        heap.text(heap.word(textAt), lengthAt === 0 ? undefined : heap.word(lengthAt)),
      ),
    CompileShader: (name: number) => gl.compileShader(names.object(name)),
    AttachShader: (name: number, shader: number) => gl.attachShader(names.object(name), names.object(shader)),
    DetachShader: (name: number, shader: number) => gl.detachShader(names.object(name), names.object(shader)),
    LinkProgram: (name: number) => driver.link(names.object(name)),
    ValidateProgram: (name: number) => gl.validateProgram(names.object(name)),
    UniformBlockBinding: (name: number, block: number, binding: number) =>
      gl.uniformBlockBinding(names.object(name), block, binding),
    GetShaderiv: (name: number, parameter: number, at: number) =>
      (heap.i32[at / 4] = Number(gl.getShaderParameter(names.object(name), parameter))),
    GetProgramiv: (name: number, parameter: number, at: number) => {
      const program = names.object(name);
      heap.i32[at / 4] = Number(
        parameter === completionStatus ? driver.isLinked(program) : gl.getProgramParameter(program, parameter),
      );
    },
    GetShaderInfoLog: (name: number, capacity: number, lengthAt: number, at: number) =>
      putText(gl.getShaderInfoLog(names.object(name)), capacity, lengthAt, at),
    GetProgramInfoLog: (name: number, capacity: number, lengthAt: number, at: number) =>
      putText(gl.getProgramInfoLog(names.object(name)), capacity, lengthAt, at),
    GetAttribLocation: (name: number, at: number) => gl.getAttribLocation(names.object(name), heap.text(at)),
    GetActiveAttrib: describing("getActiveAttrib"),
    GetActiveUniform: describing("getActiveUniform"),
    GetActiveUniformsiv: (name: number, count: number, indicesAt: number, parameter: number, at: number) => {
      const indices = heap.u32.slice(indicesAt / 4, indicesAt / 4 + count);
      heap.i32.set(
        (gl.getActiveUniforms(names.object(name), Array.from(indices), parameter) as number[] | null) ?? [],
        at / 4,
      );
    },
    GetActiveUniformBlockiv: (name: number, index: number, parameter: number, at: number) =>
      (heap.i32[at / 4] = Number(gl.getActiveUniformBlockParameter(names.object(name), index, parameter))),
    GetActiveUniformBlockName: (name: number, index: number, capacity: number, lengthAt: number, at: number) =>
      putText(gl.getActiveUniformBlockName(names.object(name), index), capacity, lengthAt, at),
  };
}
