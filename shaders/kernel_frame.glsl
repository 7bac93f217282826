// What stands around a kernel's code, once the storages of its textures are known.

$(ADAPTORS)

uniform int page;
// The constants, a sampler and a LOAD_N macro for each input, and the outputs with their results.
$(DECLARATIONS)

$(CODE)

void main() {
  compute();
  $(STORES)
}
