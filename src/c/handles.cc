#include "c/handles.h"

#include <mutex>
#include <unordered_map>

namespace gltensor::c {
namespace {

struct HandleTable {
  struct Entry {
    std::shared_ptr<void> object;
    const HandleKind* kind;
  };

  std::mutex mutex;
  std::unordered_map<std::uintptr_t, Entry> entries;
  std::uintptr_t latest = 0x10001;  // odd, so that no address of the caller's is mistaken for one
};

/// It is never destroyed: at exit the driver may have gone before it, and the host's own destructors may come after.
HandleTable& handle_table() {
  static HandleTable& table = *new HandleTable;
  return table;
}

}  // namespace

void* add_handle(std::shared_ptr<void> object, const HandleKind& kind) {
  HandleTable& table = handle_table();
  const std::lock_guard lock(table.mutex);
  // 32 bits do come round.
  while (table.entries.count(table.latest += 2) != 0) {
  }
  table.entries.emplace(table.latest, HandleTable::Entry{std::move(object), &kind});
  return reinterpret_cast<void*>(table.latest);  // NOLINT(performance-no-int-to-ptr): it is never followed
}

std::shared_ptr<void> find_handle(const void* handle, const HandleKind& kind, bool removes) {
  if (!handle) throw BadHandle(text("the {} is null", kind.name));
  HandleTable& table = handle_table();
  const std::lock_guard lock(table.mutex);
  const auto found = table.entries.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found == table.entries.end()) throw BadHandle(text("the {} has been destroyed, or is no handle", kind.name));
  if (found->second.kind != &kind)
    throw BadHandle(text("a {} was given for a {}", found->second.kind->name, kind.name));
  std::shared_ptr<void> object = found->second.object;
  if (removes) table.entries.erase(found);
  return object;
}

}  // namespace gltensor::c
