#version 300 es
// Any fused stage: element-wise work and index maps, after a reduction if it has one.
// A fragment computes one cell of the output: four lanes in each of its planes.

$(DECLARATIONS)
uniform int page;

void main() {
  ivec2 texel = ivec2(gl_FragCoord.xy);

  // What the loop does not change, and its sums.
  $(SETUP)
#if $(STEPS) > 0
  for (int step = 0; step < $(STEPS); ++step) {
    $(STEP)
  }
#endif

  $(STORE)
}
