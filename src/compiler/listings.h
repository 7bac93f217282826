// What the graph passes have made, as text for people.
#pragma once

#include <string>

#include "compiler/compilation.h"
#include "graph/print.h"

namespace gltensor::compiler {

/// As "atlas of 56x56 tiles, 1 by 8, lanes on axis 1, cell 4x2 on axis 3".
std::string to_string(const Layout& layout);
/// As "FP16 56x448x8".
std::string to_string(const Blueprint::Texture& texture);
/// As "automatic: block 4x2", or nothing for a pass that has no loop.
std::string describe_variant(const Blueprint& blueprint, const Blueprint::Pass& pass);

std::string list_graph(const Compilation& compilation, graph::Printer& printer);
std::string list_stages(const Compilation& compilation, graph::Printer& printer);
std::string list_precisions(const Compilation& compilation, graph::Printer& printer);
std::string list_layouts(const Compilation& compilation, graph::Printer& printer);
std::string list_arenas(const Compilation& compilation, graph::Printer& printer);
std::string list_shaders(const Compilation& compilation, graph::Printer& printer);
std::string list_memory(const Compilation& compilation, graph::Printer& printer);

}  // namespace gltensor::compiler
