#include "core/kernel_code.h"

#include "core/format.h"

namespace gltensor {

std::string KernelCode::key() const {
  std::string all = text("{} {} {} {} ", first_output, outputs, constant_vectors, block_bytes);
  for (const bool is_half : half_inputs) all += is_half ? 'h' : 'f';
  return all.append(" ").append(code);
}

std::string filled_in(std::string_view shader, const ShaderTags& tags) {
  std::string result;
  while (!shader.empty()) {
    std::string_view line = shader.substr(0, shader.find('\n'));
    shader.remove_prefix(std::min(line.size() + 1, shader.size()));
    for (std::size_t open = line.find("$("); open != std::string_view::npos; open = line.find("$(")) {
      const std::size_t close = line.find(')', open);
      result += line.substr(0, open);
      if (const auto tag = tags.find(line.substr(open + 2, close - open - 2)); tag != tags.end()) result += tag->second;
      line.remove_prefix(close + 1);
    }
    result += line;
    if (!result.empty() && result.back() != '\n') result += '\n';
  }
  return result;
}

}  // namespace gltensor
