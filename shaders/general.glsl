// Any fused stage: element-wise work and index maps, after a reduction, a convolution or a matrix product.
// A fragment computes one cell of the output: four lanes in each of its planes.

$(DECLARATIONS)

void compute() {
  // The numbers in which the stages that share this program differ.
  $(SIZES)

  ivec2 texel = ivec2(gl_FragCoord.xy) - ivec2($(CORNER));

  // What the loop does not change, and its sums.
  $(SETUP)
#if $(LOOPS)
  for (int step = 0; step < $(STEPS); ++step) {
    $(STEP)
  }
#endif

  $(STORE)
}
