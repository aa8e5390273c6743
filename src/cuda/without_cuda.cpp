// What stands in for this folder in a build that found no CUDA Toolkit.
#include "core/error.hpp"
#include "cuda/choose_gpu.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/dry_run.hpp"
#include "cuda/gl_texture.hpp"
#include "cuda/trial_compile.hpp"

namespace fuselab {
namespace {

constexpr const char* cause = "this build has no CUDA support";
constexpr const char* remedy = "with an NVIDIA card, install its driver and build again with ./run";

[[noreturn]] void refuse() { throw Error(std::string(cause) + "; " + remedy); }

}  // namespace

std::unique_ptr<Backend> make_cuda_backend() { refuse(); }
void choose_gpu(int /*number*/) { refuse(); }
DeviceProfile profile_for_planning() { return h100_profile(); }
std::vector<Finding> examine_cuda() { return {{"CUDA", cause, remedy}}; }

CompiledPlan compile_for_card(const Job& /*job*/, Mode /*mode*/, const DeviceProfile& /*card*/,
                              const std::stop_token& /*stop*/) {
  refuse();
}
std::string ptx_of(const std::string& /*source*/, int /*architecture*/, const std::stop_token& /*stop*/) {
  refuse();
}

void compile_on_trial(const std::string& /*source*/, const std::stop_token& /*stop*/) {}

struct GlTexture::Handles {};
GlTexture::GlTexture(unsigned /*name*/) { refuse(); }
GlTexture::~GlTexture() = default;
uint64_t GlTexture::map() { refuse(); }  // NOLINT(readability-convert-member-functions-to-static)
void GlTexture::unmap() { refuse(); }    // NOLINT(readability-convert-member-functions-to-static)

}  // namespace fuselab
