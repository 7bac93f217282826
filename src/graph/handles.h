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
struct FilterCall;
struct Resident;
struct Upload;
}  // namespace runtime

}  // namespace gltensor
