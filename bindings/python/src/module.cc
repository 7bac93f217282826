// The package's own half in C++. Its types are in gltensor/_core.pyi.
#include "arrays.h"

namespace gltensor::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* error_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::handle type(static_cast<PyObject*>(error_type));
    PyErr_SetObject(type.ptr(), type(static_cast<int>(error.code()) + 1, to_str(error.what())).ptr());
  }
}

}  // namespace
}  // namespace gltensor::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own code
  using namespace gltensor::python;
  // Objects may well be alive at exit, in a daemon thread's frames.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error,
                                    nb::object(nb::module_::import_("gltensor._errors").attr("Error")).release().ptr());
  bind_contexts(module);
  bind_filters(module);
  bind_models(module);
}
