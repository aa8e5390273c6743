// A 64-bit FNV-1a hash. Unlike std::hash it is the same in every build, so it can name files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace fuselab {

class Hasher {
 public:
  Hasher& add_bytes(const void* data, size_t size) {
    for (size_t i = 0; i < size; ++i) state_ = (state_ ^ static_cast<const uint8_t*>(data)[i]) * prime;
    return *this;
  }
  Hasher& add(std::string_view text) { return add(text.size()).add_bytes(text.data(), text.size()); }

  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  Hasher& add(Number number) {
    return add_bytes(&number, sizeof number);
  }

  [[nodiscard]] uint64_t value() const { return state_; }

 private:
  static constexpr uint64_t prime = 0x100000001b3;
  uint64_t state_ = 0xcbf29ce484222325;
};

template <class... Parts>
uint64_t hash_of(const Parts&... parts) {
  Hasher hasher;
  (hasher.add(parts), ...);
  return hasher.value();
}

}  // namespace fuselab
