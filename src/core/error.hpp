// The one error type, and the signal that work was called off.
#pragma once

#include <stdexcept>
#include <stop_token>

namespace fuselab {

// Its message is shown to the user as it stands: it names the file, node or parameter, and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The device is sound, and smaller work may still succeed.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// Thrown out of work that nobody wants any more. It is no failure, and is never shown.
class Cancelled : public std::exception {};

inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace fuselab
