#version 300 es
// A 2-D convolution. A fragment computes one pixel of one bank of output channels: four in each of its planes.
//
// A step takes one tap of the window through a chunk of input slices, each of four channels. For each slice and plane
// it has a 4x4 matrix of weights, with a column for each input channel.

$(DECLARATIONS)
uniform int page;

layout(std140) uniform Weights {
  vec4 columns[$(BLOCK_VECTORS)];
} weights[$(BLOCKS)];

const ivec2 kWindow = $(WINDOW);
const ivec2 kDilation = $(DILATION);

// Whether a position in the padded image is in the image itself.
bool is_inside(int y, int x) {
  $(IS_INSIDE)
}

// Four channels at a position in the padded image. In the padding they may be anything.
vec4 image_texel(int batch, int slice, int y, int x) {
  $(IMAGE_TEXEL)
}

#if $(PLANES) == 1
#define EACH_PLANE(DO, block, first) DO(sum0, next0, block, first)
#elif $(PLANES) == 2
#define EACH_PLANE(DO, block, first) DO(sum0, next0, block, first) DO(sum1, next1, block, first + 4)
#elif $(PLANES) == 3
#define EACH_PLANE(DO, block, first) \
  DO(sum0, next0, block, first) DO(sum1, next1, block, first + 4) DO(sum2, next2, block, first + 8)
#else
#define EACH_PLANE(DO, block, first)                              \
  DO(sum0, next0, block, first) DO(sum1, next1, block, first + 4) \
  DO(sum2, next2, block, first + 8) DO(sum3, next3, block, first + 12)
#endif

// A step in the padding is computed and then dropped, which costs far less than zeroing each of its texels.
#define BEGIN(sum, next, block, first) vec4 next = sum;
#define END(sum, next, block, first) sum = inside ? next : sum;

#define MULTIPLY(sum, next, block, first)              \
  next += weights[block].columns[first] * value.x;     \
  next += weights[block].columns[first + 1] * value.y; \
  next += weights[block].columns[first + 2] * value.z; \
  next += weights[block].columns[first + 3] * value.w;

#define SLICE(block, index)                                        \
  value = image_texel($(BATCH), first_slice + index, at.y, at.x);  \
  EACH_PLANE(MULTIPLY, block, first_weight + index * $(PLANES) * 4)

// An array of blocks takes constant indices only, so each has a loop of its own.
#define RUN_BLOCK(block)                                                                           \
  for (int i = 0; i < min($(STEPS_PER_BLOCK), $(STEPS) - block * $(STEPS_PER_BLOCK)); ++i) {       \
    int step = block * $(STEPS_PER_BLOCK) + i;                                                     \
    int row = step / kWindow.x;                                                                    \
    int chunk = row / kWindow.y;                                                                   \
    ivec2 at = corner + ivec2(step - row * kWindow.x, row - chunk * kWindow.y) * kDilation;        \
    int first_slice = $(FIRST_SLICE) + chunk * $(CHUNK);                                           \
    int first_weight = $(FIRST_WEIGHT) + i * $(CHUNK) * $(PLANES) * 4;                             \
    bool inside = is_inside(at.y, at.x);                                                           \
    vec4 value;                                                                                    \
    EACH_PLANE(BEGIN, block, 0)                                                                    \
    $(SLICES)                                                                                      \
    EACH_PLANE(END, block, 0)                                                                      \
  }

void main() {
  ivec2 texel = ivec2(gl_FragCoord.xy);
  $(LOCATE)
  ivec2 corner = ivec2($(LEFT), $(TOP));

  vec4 sum0 = vec4(0.0), sum1 = vec4(0.0), sum2 = vec4(0.0), sum3 = vec4(0.0);
  $(RUN_BLOCKS)

  $(STORE)
}
