// What a graph holds on behalf of later layers. It never looks into these, and so includes none of their headers.
#pragma once

namespace gltensor {

namespace gl {
class Device;
}
namespace compiler {
struct Layout;
}
namespace runtime {
class Evaluator;
struct FilterCall;
struct Resident;
struct Upload;

const Evaluator& evaluator();
}  // namespace runtime

}  // namespace gltensor
