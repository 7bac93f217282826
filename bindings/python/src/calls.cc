#include "calls.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <pthread.h>

#include <atomic>
#include <thread>
#include <utility>

namespace gltensor::python {
namespace {

std::atomic<bool> has_driver = false;
std::atomic<bool> has_lost_driver = false;
// The GIL guards these two.
int calls_without_gil = 0;
bool is_exiting = false;

/// The library logs while it holds a context, and waiting for the GIL then could deadlock.
struct Warnings {
  std::mutex mutex;
  std::vector<std::string> messages;
};

/// It is never destroyed, since a context may log at exit.
Warnings& pending_warnings() {
  static Warnings& warnings = *new Warnings;
  return warnings;
}

void keep_warning(LogLevel level, std::string_view message) {
  // Errors are thrown too.
  if (level != LogLevel::warning) return;
  const std::lock_guard lock(pending_warnings().mutex);
  pending_warnings().messages.emplace_back(message);
}

/// Python ends a thread that wants the GIL back too late, and the driver would be unloaded under one that is inside it.
/// So this waits for all such threads, and later calls keep the GIL.
void prepare_for_exit() {
  is_exiting = true;
  while (calls_without_gil > 0) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void in_forked_child() {
  has_lost_driver = has_driver.load();
  calls_without_gil = 0;
}

/// The slot is never destroyed, since the driver may go first at exit.
ContextPtr default_context() {
  static std::mutex mutex;
  static ContextPtr& shared = *new ContextPtr;
  check_process();
  has_driver = true;  // before a fork could catch the lock taken
  const WithoutGil released;
  const std::lock_guard lock(mutex);
  if (!shared) shared = Context::open({}, false);
  return shared;
}

}  // namespace

WithoutGil::WithoutGil() {
  if (is_exiting) return;
  ++calls_without_gil;
  thread_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  if (!thread_) return;
  PyEval_RestoreThread(thread_);
  --calls_without_gil;
}

bool is_cut_off() { return has_lost_driver; }

void check_process() {
  if (!is_cut_off()) return;
  throw Error(
      ErrorCode::invalid_state,
      "this process was forked after gltensor had used the GPU, and a driver does not survive that. Fork before "
      "the first run, or use multiprocessing's \"spawn\" or \"forkserver\"");
}

ContextPtr Context::open(ContextOptions options, bool adopts) {
  check_process();
  has_driver = true;
  options.log = keep_warning;
  return make_guarded<Context>(adopts ? GLContext::adopt_current(options) : GLContext(options));
}

void Context::close() {
  if (is_cut_off()) return;
  const WithoutGil released;
  const std::lock_guard turn(mutex_);
  pictures_.reset();
  gl_.reset();
}

void raise_warnings() {
  std::unique_lock lock(pending_warnings().mutex);
  const std::vector<std::string> messages = std::exchange(pending_warnings().messages, {});
  lock.unlock();
  for (const std::string& message : messages) {
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 3, "gltensor: %s", message.c_str()) != 0) throw nb::python_error();
  }
}

void bind_contexts(nb::module_& module) {
  pthread_atfork(nullptr, nullptr, in_forked_child);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(prepare_for_exit));

  nb::class_<Context>(module, "Context")
      .def_prop_ro("renderer", [](const Context& context) { return context.capabilities().renderer; })
      .def_prop_ro("version", [](const Context& context) { return context.capabilities().version; })
      .def_prop_ro("max_texture_size", [](const Context& context) { return context.capabilities().max_texture_size; })
      .def("finish", [](Context& context) { context.call([](GLContext& gl) { gl.finish(); }); })
      .def("close", &Context::close);
  module.def("default_context", default_context);
  module.def(
      "open_context",
      [](bool adopts, std::optional<int> device, bool is_minimal, bool is_debug,
         const std::optional<std::filesystem::path>& cache_folder, std::optional<std::uint64_t> cache_limit,
         bool parallel_compile) {
        ContextOptions options{
            .device = device, .cache_folder = cache_folder.value_or(""), .parallel_compile = parallel_compile};
        if (is_minimal) options.profile = Profile::minimal;
        if (is_debug) options.debug = true;
        options.cache_limit = cache_limit.value_or(options.cache_limit);
        const WithoutGil released;
        return Context::open(options, adopts);
      },
      nb::arg("adopts"), nb::arg("device").none(), nb::arg("is_minimal"), nb::arg("is_debug"),
      nb::arg("cache_folder").none(), nb::arg("cache_limit").none(), nb::arg("parallel_compile"));
}

}  // namespace gltensor::python
