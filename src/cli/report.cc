#include "cli/report.h"

#include <iostream>

#include "core/format.h"

namespace gltensor::cli {
namespace {

std::string plain(const Report& value) {
  if (value.is_string()) return escaped(value.get_ref<const std::string&>());
  if (value.is_number_float()) return text("{:.3f}", value.get<double>());
  if (value.is_null()) return "?";
  if (value.is_primitive()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& part : value.items()) {
    parts.push_back(value.is_object() ? text("{}: {}", part.key(), plain(part.value())) : plain(part.value()));
  }
  return value.is_object() ? join(parts) : text("[{}]", join(parts));
}

}  // namespace

void print_report(const Report& report, bool as_json) {
  if (as_json) {
    // A name in a model need not be valid UTF-8.
    std::cout << report.dump(2, ' ', false, Report::error_handler_t::replace) << '\n';
    return;
  }
  for (const auto& field : report.items()) {
    if (!field.value().is_array()) {
      std::cout << text("{:26} {}\n", field.key(), plain(field.value()));
      continue;
    }
    std::cout << field.key() << '\n';
    for (const Report& item : field.value()) std::cout << "  " << plain(item) << '\n';
  }
}

}  // namespace gltensor::cli
