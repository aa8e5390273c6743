// Whether the driver, the card and NVRTC are there and suit each other. examine_cuda() reports on the same.
#pragma once

namespace fuselab {

// Throws an Error of the form "cause; remedy".
void check_requirements();

}  // namespace fuselab
