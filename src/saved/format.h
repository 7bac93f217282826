// A saved plan's file: a FlatBuffer that plan.fbs describes, and then a checksum of it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "compiler/segment.h"

namespace gltensor::saved {

constexpr std::string_view kIdentifier = "GLTP";
constexpr std::size_t kIdentifierAt = 4;
constexpr std::int64_t kVersion = 1;
/// FlatBuffers' own limit.
constexpr std::int64_t kLargestFile = INT32_MAX;

/// Any change of one aligned word changes it.
std::uint64_t checksum_of(std::string_view bytes);

/// The weights of `contents` are packed. Throws `limit_exceeded`.
void write_plan(const std::filesystem::path& file, const compiler::PlanContents& contents);
/// The result is sound, and borrows `bytes` until a plan has been made of it. Throws `bad_file`, or `unsupported` for a
/// later version.
compiler::PlanContents read_plan(std::string_view bytes);

}  // namespace gltensor::saved
