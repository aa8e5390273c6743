// Picks one of several GPUs for the whole process.
#pragma once

namespace fuselab {

// Call it before anything uses the GPU; without it, that is number 0. Throws if there is no such GPU.
void choose_gpu(int number);

}  // namespace fuselab
