#pragma once

#include <gltensor/gltensor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

namespace gltensor::test {

/// Whether `action` throws an `Error` with this code, whose message has all these parts.
template <class Action>
testing::AssertionResult fails_with(const Action& action, ErrorCode code,
                                    std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.code() != code)
      return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << message;
    for (const std::string_view part : parts) {
      if (message.find(part) == std::string_view::npos)
        return testing::AssertionFailure() << "no \"" << part << "\" in: " << message;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_ERROR(statement, code, ...) \
  EXPECT_TRUE(                             \
      ::gltensor::test::fails_with([&] { static_cast<void>(statement); }, ::gltensor::ErrorCode::code, {__VA_ARGS__}))

}  // namespace gltensor::test
