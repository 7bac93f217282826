#pragma once

#include "model/recording.h"
#include "saved/plan_writer.h"

namespace gltensor::model {

/// Compiles a network for inputs like these. `settings` has a constant for each that decides shapes, and otherwise no
/// tensor. Throws as `Model::save_plan` does.
void save_network(saved::PlanWriter& plan, const std::filesystem::path& file, const Network& network,
                  const LayerSet& in_fp32, const std::vector<Tensor>& inputs, const std::vector<Tensor>& settings);

}  // namespace gltensor::model
