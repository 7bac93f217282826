// Copies texels from one storage to another.

void compute() {
  result0 = LOAD_0(ivec2(gl_FragCoord.xy));
}
