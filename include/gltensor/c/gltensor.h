/* gltensor for C99, and for any language that calls C. Link `gltensor::c` or `gltensor::c_shared`.
 *
 * A function that can fail returns a status, and never throws or aborts. If it fails, the handles that it would have
 * given are null, and `glt_last_error` names the cause.
 *
 * Each handle is yours until you destroy it, which any thread may do, in any order. Destroying null does nothing. A
 * handle that is null, destroyed or of another kind gives GLT_BAD_HANDLE. Text is UTF-8, and no pointer is used after
 * its call unless this says so.
 *
 * A struct starts with its own size, so that later releases can add to it. Set that, and leave zero what you do not
 * need. A null pointer to options means the defaults.
 *
 * One thread at a time may use a context and its objects, and one a model. Every call puts back the GL context and the
 * GL state that it found. */
#ifndef GLTENSOR_C_GLTENSOR_H
#define GLTENSOR_C_GLTENSOR_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct glt_context glt_context;
typedef struct glt_texture glt_texture;
typedef struct glt_filter glt_filter;
typedef struct glt_tensor glt_tensor;
typedef struct glt_model glt_model;
typedef struct glt_plan glt_plan;

/* ---- Errors ---- */

typedef int32_t glt_status;
enum {
  GLT_OK = 0,
  GLT_INVALID_ARGUMENT = 1, /* A value that the call does not take. */
  GLT_UNKNOWN_NAME = 2,     /* A tag, input, uniform or block that the shader does not declare. */
  GLT_TYPE_MISMATCH = 3,    /* Data of the wrong type. */
  GLT_SHAPE_MISMATCH = 4,   /* Sizes or shapes that do not fit each other. */
  GLT_UNBOUND = 5,          /* An input, output or uniform block was not given. */
  GLT_FEEDBACK_LOOP = 6,    /* A texture is both read and written, or written twice, in one run. */
  GLT_LIMIT_EXCEEDED = 7,   /* A size or count is past a limit of the device or the library. */
  GLT_UNSUPPORTED = 8, /* The device lacks something that the call needs, or the library something that a model does. */
  GLT_INVALID_STATE = 9,  /* The object's context is gone. */
  GLT_WRONG_CONTEXT = 10, /* Objects of different contexts were mixed. */
  GLT_WRONG_THREAD = 11,  /* The context or the model is in use on another thread, or belongs to one. */
  GLT_NO_CONTEXT = 12,    /* No OpenGL ES 3.0 context could be made or found. */
  GLT_BAD_SHADER = 13,    /* A shader does not preprocess, compile or link. */
  GLT_OUT_OF_MEMORY = 14, /* On the GPU or on the host. */
  GLT_CONTEXT_LOST = 15,  /* The driver reset the context. Make a new one. */
  GLT_DRIVER_ERROR = 16,  /* Any other GL or EGL error. */
  GLT_BAD_FILE = 17,      /* A file, or its bytes in memory, cannot be read or break the rules of their format. */
  GLT_NOT_READY = 18,     /* With `polls_programs`: the driver is still compiling. Make the same call again later. */
  GLT_BAD_HANDLE = 100,
  GLT_INTERNAL_ERROR = 101 /* A fault of gltensor's own. */
};

/* The message of this thread's latest failure. It is valid until the next one. */
const char* glt_last_error(void);
/* As "shape_mismatch". This text and the version's last for good. */
const char* glt_status_name(glt_status status);
const char* glt_version(void);

/* ---- Contexts ---- */

enum {
  GLT_CONTEXT_HEADLESS = 0, /* One of gltensor's own. */
  GLT_CONTEXT_ADOPT = 1,    /* The one that is current. You keep it, and destroy it after the result. */
  GLT_CONTEXT_SHARE = 2 /* One of gltensor's own that shares textures with the current EGL one, for another thread. */
};
enum { GLT_LOG_DEBUG = 0, GLT_LOG_INFO = 1, GLT_LOG_WARNING = 2, GLT_LOG_ERROR = 3 };

typedef struct glt_context_options {
  size_t struct_size;
  int32_t kind;
  int32_t is_minimal;       /* Nonzero to behave as the poorest conformant device. */
  int32_t is_debug;         /* Nonzero to check every GL call. */
  int32_t parallel_compile; /* Nonzero to compile on all cores. Leave it if another thread may be using GL just now. */
  /* To adopt a context that is not EGL's, this finds GL's functions. You then keep that context current for every call.
   */
  void* (*loader)(const char* name, void* user);
  /* Gets warnings and errors for as long as the context lives. It must not call gltensor. */
  void (*log)(int32_t level, const char* message, void* user);
  void* user;
  const char* cache_folder; /* Keeps compiled programs and tuning results between runs. */
  uint64_t cache_limit;     /* In bytes. 0 is 64 MiB. */
  int32_t polls_programs;   /* Nonzero to get GLT_NOT_READY in place of a wait for the compiler. */
} glt_context_options;

typedef struct glt_context_info {
  size_t struct_size;
  const char* renderer; /* These two are valid until the context is destroyed. */
  const char* version;
  int32_t max_texture_size;
  int32_t has_half_targets;
  int32_t has_float_targets;
  int32_t has_external_textures;
  uint64_t programs_compiled;
  uint64_t gpu_bytes;
} glt_context_info;

glt_status glt_context_create(const glt_context_options* options, glt_context** context);
/* Frees the GL objects of all its handles, which then give GLT_INVALID_STATE and still have to be destroyed. */
glt_status glt_context_destroy(glt_context* context);
glt_status glt_context_get_info(glt_context* context, glt_context_info* info);
/* Waits until the GPU has done all the work given to it. */
glt_status glt_context_finish(glt_context* context);
/* Between these two, the context stays current and your GL state stays set aside, which makes small calls far cheaper.
 * They nest. End a scope on the thread that began it, before you destroy the context or change GL's state. */
glt_status glt_context_begin_scope(glt_context* context);
glt_status glt_context_end_scope(glt_context* context);
/* For a context adopted with a loader, which you have now made current on this thread. */
glt_status glt_context_move_to_this_thread(glt_context* context);

/* ---- Textures ---- */

enum {
  GLT_STORAGE_RGBA8 = 0,
  GLT_STORAGE_R8 = 1,
  GLT_STORAGE_RG8 = 2,
  GLT_STORAGE_RGBA16F = 3, /* Where the device cannot draw to one of these two, a new texture is packed, as below. */
  GLT_STORAGE_RGBA32F = 4,
  GLT_STORAGE_RGBA32I = 5,
  GLT_STORAGE_PACKED16F = 6, /* Four halves in RG32UI. */
  GLT_STORAGE_PACKED32F = 7, /* Four floats in RGBA32UI. */
  GLT_STORAGE_EXTERNAL = 8   /* Your GL_TEXTURE_EXTERNAL_OES, as a camera gives. It is read as RGBA8. */
};
enum { GLT_WRAP_CLAMP = 0, GLT_WRAP_REPEAT = 1, GLT_WRAP_MIRROR = 2, GLT_WRAP_ZERO = 3 };

typedef struct glt_texture_info {
  size_t struct_size;
  int32_t width;
  int32_t height;
  int32_t storage;
  uint32_t gl_name;  /* Your texture, which must outlive the handle, or 0 for a new one of zeros. */
  int32_t is_linear; /* These two are how a filter samples it. */
  int32_t wrap;
} glt_texture_info;

glt_status glt_texture_create(glt_context* context, const glt_texture_info* info, glt_texture** texture);
glt_status glt_texture_destroy(glt_texture* texture);
glt_status glt_texture_get_info(glt_texture* texture, glt_texture_info* info);
/* `bytes` is the size of your memory, and `row_bytes` the step from row to row in it, or 0 if rows have no padding.
 * Packed storage has the texels of what it stands for. Reading waits for the GPU. */
glt_status glt_texture_write(glt_texture* texture, const void* texels, size_t bytes, size_t row_bytes);
glt_status glt_texture_read(glt_texture* texture, void* texels, size_t bytes, size_t row_bytes);
/* Sets `*is_ready` to whether a read would not have to wait. The first call starts the texels on their way, and the
 * next read gives them as they were then. */
glt_status glt_texture_poll(glt_texture* texture, int32_t* is_ready);
/* For an external texture: the 16 floats of Android's `SurfaceTexture.getTransformMatrix`. */
glt_status glt_texture_set_transform(glt_texture* texture, const float* matrix);

/* ---- Filters ---- */

typedef struct glt_tag {
  const char* name;
  const char* value;
} glt_tag;

typedef struct glt_filter_options {
  size_t struct_size;
  const char* name;    /* For messages. */
  const glt_tag* tags; /* The value of each $(TAG) in the source. */
  size_t tag_count;
} glt_filter_options;

typedef struct glt_filter_input {
  const char* name;
  glt_texture* texture;
} glt_filter_input;

enum { GLT_UNIFORM_FLOAT = 0, GLT_UNIFORM_INT = 1, GLT_UNIFORM_UINT = 2, GLT_UNIFORM_BOOL = 3 };

/* `source` is a GLSL ES 3.00 fragment shader, as docs/filters.md describes. */
glt_status glt_filter_create(glt_context* context, const char* source, const glt_filter_options* options,
                             glt_filter** filter);
glt_status glt_filter_destroy(glt_filter* filter);
/* Takes all the components of a vector, a matrix (by columns) or an array. Each has 32 bits, a bool's too. */
glt_status glt_filter_set_uniform(glt_filter* filter, const char* name, int32_t kind, const void* values, size_t count);
/* Takes all the bytes of a uniform block. */
glt_status glt_filter_set_block(glt_filter* filter, const char* name, const void* data, size_t bytes);
/* Output N receives location N. It does not wait for the GPU. */
glt_status glt_filter_run(glt_filter* filter, const glt_filter_input* inputs, size_t input_count,
                          glt_texture* const* outputs, size_t output_count);

/* ---- Tensors ---- */

enum {
  GLT_FLOAT32 = 0,
  GLT_FLOAT16 = 1,
  GLT_INT32 = 2,
  GLT_INT64 = 3,
  GLT_INT8 = 4,
  GLT_UINT8 = 5,
  GLT_BOOL = 6, /* One byte. */
  GLT_INT16 = 7
};
enum { GLT_MAX_RANK = 8 };

/* A row-major tensor, or what a model or a plan declares of an input or an output. */
typedef struct glt_tensor_info {
  size_t struct_size;
  int32_t type;
  int32_t rank;                /* A declaration has -1 if it is open. */
  int64_t shape[GLT_MAX_RANK]; /* A declaration has -1 for a symbolic size. */
  size_t bytes;                /* Given by gltensor, and never read by it. 0 unless the shape is fixed. */
  /* The rest is a declaration's. */
  const char* name; /* Valid until its model or plan is destroyed. */
  float scale;      /* Unless this is 0, a value stands for (value - zero_point) * scale. */
  int32_t zero_point;
  /* A picture's channel is (pixel - mean) / deviation, with pixels from 0 to 255. Where a model does not state them,
   * they are 0, and floats then run from 0 to 1. You may set them, and a symbolic size, before converting a texture. */
  float mean[4];
  float deviation[4];
} glt_tensor_info;

enum { GLT_FIT_STRETCH = 0, GLT_FIT_CROP = 1, GLT_FIT_PAD = 2 };

typedef struct glt_picture_options {
  size_t struct_size;
  int32_t is_bgr; /* Nonzero if the model's channels are blue, green and red. */
  int32_t fit;    /* How a texture takes the model's shape. Writing to a texture undoes it. */
} glt_picture_options;

/* Copies `data`, which has `bytes` bytes. */
glt_status glt_tensor_create(const glt_tensor_info* info, const void* data, size_t bytes, glt_tensor** tensor);
/* Makes no copy. Each call that takes the tensor reads `data` as it is then, so it must outlive the handle. */
glt_status glt_tensor_borrow(const glt_tensor_info* info, const void* data, size_t bytes, glt_tensor** tensor);
/* A texture's picture with the size, channels, layout, range and type of an input. It stays on the GPU. */
glt_status glt_tensor_from_texture(glt_texture* texture, const glt_tensor_info* input,
                                   const glt_picture_options* options, glt_tensor** tensor);
glt_status glt_tensor_destroy(glt_tensor* tensor);
glt_status glt_tensor_get_info(glt_tensor* tensor, glt_tensor_info* info);
/* Waits for the values, and copies them into your memory, which has just their size. */
glt_status glt_tensor_read(glt_tensor* tensor, void* data, size_t bytes);
/* Sets `*is_ready` to whether a read would not have to wait. The first call starts the values on their way. */
glt_status glt_tensor_poll(glt_tensor* tensor, int32_t* is_ready);
/* Draws an output that is a picture or a mask over a whole texture of one or four channels. `output` may be null. */
glt_status glt_tensor_to_texture(glt_tensor* tensor, const glt_tensor_info* output, const glt_picture_options* options,
                                 glt_texture* texture);

/* ---- Models and saved plans ---- */

enum {
  GLT_PRECISION_FP32 = 0,
  GLT_PRECISION_FP16 = 1,           /* Halves between layers. */
  GLT_PRECISION_FP16_ARITHMETIC = 2 /* And in their products, which suits phones. */
};

typedef struct glt_model_options {
  size_t struct_size;
  int32_t precision;
  uint64_t max_bytes;         /* The GPU memory to stay within by running in tiles, or 0. */
  const char* precision_file; /* What `gltensor calibrate` wrote. */
  const char* member;         /* Which model of a MediaPipe bundle. */
} glt_model_options;

/* An ONNX or TensorFlow Lite model. It belongs to no context. */
glt_status glt_model_load(const char* file, const glt_model_options* options, glt_model** model);
glt_status glt_model_load_memory(const void* data, size_t bytes, const glt_model_options* options, glt_model** model);
glt_status glt_model_destroy(glt_model* model);
glt_status glt_model_get_counts(glt_model* model, size_t* inputs, size_t* outputs);
glt_status glt_model_get_input(glt_model* model, size_t index, glt_tensor_info* info);
glt_status glt_model_get_output(glt_model* model, size_t index, glt_tensor_info* info);
/* Takes all the inputs in order, and gives a new handle for each output, with no wait for the GPU. An output may be a
 * later run's input. The first run for a set of shapes compiles a plan. */
glt_status glt_model_run(glt_model* model, glt_context* context, glt_tensor* const* inputs, size_t input_count,
                         glt_tensor** outputs, size_t output_count);

/* What `gltensor compile` wrote. The functions are like a model's. */
glt_status glt_plan_load(glt_context* context, const char* file, glt_plan** plan);
glt_status glt_plan_load_memory(glt_context* context, const void* data, size_t bytes, glt_plan** plan);
glt_status glt_plan_destroy(glt_plan* plan);
glt_status glt_plan_get_counts(glt_plan* plan, size_t* inputs, size_t* outputs);
glt_status glt_plan_get_input(glt_plan* plan, size_t index, glt_tensor_info* info);
glt_status glt_plan_get_output(glt_plan* plan, size_t index, glt_tensor_info* info);
glt_status glt_plan_run(glt_plan* plan, glt_tensor* const* inputs, size_t input_count, glt_tensor** outputs,
                        size_t output_count);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
