// What NVRTC can tell with no GPU. Both functions throw an Error that says what to install if it is missing.
#pragma once

#include "backend/instruments.hpp"

namespace fuselab {

// The plan that the card would run before tuning, made anew around any spills.
CompiledPlan compile_for_card(const Job& job, Mode mode, const DeviceProfile& card,
                              const std::stop_token& stop);

std::string ptx_of(const std::string& source, int architecture, const std::stop_token& stop = {});

}  // namespace fuselab
