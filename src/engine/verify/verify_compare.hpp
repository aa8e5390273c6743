// The three standards to which `verify` holds a result. Each throws an Error that says how it is missed.
#pragma once

#include "core/difference.hpp"
#include "core/image.hpp"
#include "graph/catalog.hpp"

namespace fuselab {

void require_identical(const Difference& difference, const char* what);

// Within the filter's tolerance, which grows in step with values above 1.
void require_close(const Image& result, const Image& reference, const FilterSpec& filter);

// `packed` is `exact`, clamped and rounded to the nearest integer. It may have more channels, as the screen
// does.
void require_rounded(const Image& packed, const Image& exact);

}  // namespace fuselab
