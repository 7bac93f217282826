export { createEngine, type Engine, type EngineOptions, type EngineStats } from "./engine.js";
export { type ErrorCode, GltensorError } from "./errors.js";
export type { Filter, FilterOptions, FilterRunOptions, Uniform } from "./filter.js";
export type { LoadOptions, Source } from "./loading.js";
export type { Input, Model, ModelOptions, Picture, PictureOptions, RunOptions } from "./model.js";
export type { DataType, Port, Tensor, TensorData, TypedArray } from "./tensor.js";
export type { Canvas, Frame, Storage, Target, Texture, TextureOptions } from "./texture.js";
