// JSON as people and their editors save it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace fuselab {

using Json = nlohmann::ordered_json;

// Accepts a byte-order mark, UTF-16, comments, trailing commas and loose numbers. Throws an Error with line
// and column, also for a key that is repeated, which a plain parser would let override the first.
Json parse_lenient_json(std::string_view bytes);

// On one line, unless there is an `indent`. Bytes that are no UTF-8 are replaced, and not refused.
std::string dump(const Json& json, int indent = -1);

}  // namespace fuselab
