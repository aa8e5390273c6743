// Times reads that each need the result of the last, so that nothing hides their latency. One block runs it.
#include "lib/gpu/chase.hpp"

using Arguments = kernels::ChaseArguments;

// The chain visits every line once, in leaps of a prime number of lines.
__device__ unsigned word_at_step(const Arguments& args, unsigned long long step) {
  return step * 1299709 % args.lines * Arguments::line_words;
}

__device__ void chase(const Arguments& args, auto read) {
  // All threads first read the chain in order, which leaves in the caches whatever fits.
  unsigned unused = 0;
  for (unsigned step = threadIdx.x; step < args.lines; step += Arguments::threads) {
    unused |= read(word_at_step(args, step));
  }
  if (__syncthreads_or(unused == ~0U) || threadIdx.x > 0) return;

  unsigned word = 0;
  const long long start = clock64();
#pragma unroll 16
  for (int step = 0; step < Arguments::steps; ++step) word = read(word);
  args.result[1] = word;
  args.result[0] = clock64() - start;
}

extern "C" __global__ void __launch_bounds__(Arguments::threads)
    filter_kernel(const __grid_constant__ Arguments args) {
  if (args.task == Arguments::Task::link) {
    for (unsigned step = threadIdx.x; step < args.lines; step += Arguments::threads) {
      args.words[word_at_step(args, step)] = word_at_step(args, step + 1);
    }
  } else if (args.task == Arguments::Task::by_load) {
    chase(args, [&](unsigned word) { return __ldg(args.words + word); });
  } else {
    chase(args, [&](unsigned word) { return tex1Dfetch<unsigned>(args.texture, word); });
  }
}
