// Checks what an error says, not only that there is one.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace fuselab::testing {

// The message of the Error that `action` throws.
std::string error_of(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

inline ::testing::AssertionResult mentions(const std::string& text,
                                           std::initializer_list<std::string_view> phrases) {
  for (const std::string_view phrase : phrases) {
    if (text.find(phrase) == std::string::npos) {
      return ::testing::AssertionFailure() << '"' << phrase << "\" is not in: " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace fuselab::testing
