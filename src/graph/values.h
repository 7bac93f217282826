#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "core/host_data.h"
#include "graph/handles.h"
#include "graph/memo.h"

namespace gltensor::graph {

/// A tensor's elements on the host, which never change once they are shared.
class Values : public HostData {
 public:
  using HostData::HostData;
  explicit Values(HostData data) : HostData(std::move(data)) {}

  /// Whether half storage would turn a finite one, such as a mask of -1e9, into an infinite one.
  [[nodiscard]] bool overflow_halves() const;
  /// Their copies on GPUs, so that each goes up only once.
  [[nodiscard]] const Memo<runtime::Upload>& uploads() const { return uploads_; }
  /// Other values that are made from these alone, in a way that `how` names. They too are made and uploaded only once.
  std::shared_ptr<const Values> derived(const std::string& how,
                                        const std::function<std::shared_ptr<const Values>()>& make) const;

 private:
  using Derived = std::pair<std::string, std::shared_ptr<const Values>>;

  Memo<Derived> derived_;
  Memo<bool> overflow_halves_;
  Memo<runtime::Upload> uploads_;
};

using ValuesPtr = std::shared_ptr<const Values>;

}  // namespace gltensor::graph
