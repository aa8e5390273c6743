#include "passes/texture/texture.hpp"

#include <cstring>

#include "host/texture_work.hpp"

namespace kernels {
namespace {

using namespace texture;

Sampler sampler_of(const SampleArray& pass) {
  return {pass.address, pass.filter == Filter::linear, pass.normalizes_coordinates != 0,
          pass.reads_integers != 0};
}

SampleArguments arguments_for(const SampleArray& pass, const DeviceImage& result, uint64_t handle) {
  const auto units = [&](int side) {
    return pass.normalizes_coordinates != 0 ? static_cast<float>(side) : 1;
  };
  SampleArguments args{result, handle, {}, units(result.size.width), units(result.size.height), 0};
  std::memcpy(args.to_source, pass.to_source, sizeof args.to_source);
  return args;
}

template <int C>
Pixel<float, C> sample_by(Filter filter, const SampleArguments& args, int x, int y) {
  if (filter == Filter::exact) return sample<C, false, Filter::exact>(args, x, y);
  return filter == Filter::linear ? sample<C, false, Filter::linear>(args, x, y)
                                  : sample<C, false, Filter::nearest>(args, x, y);
}

TextureRecorder& textures_of(GpuWork& gpu) {
  auto* recorder = dynamic_cast<TextureRecorder*>(&gpu);
  if (recorder == nullptr) throw MissingLibrary("there is no texture unit");
  return *recorder;
}

template <class Arguments>
void launch_over_input(GpuWork& gpu, const std::string& name, const Arguments& args) {
  const GpuImage& in = gpu.inputs.front();
  gpu.launch_tiles({"passes/texture/device.hpp", "texture::" + name, tile_width * tile_height},
                   {in.width, in.height}, {tile_width, tile_height}, args);
}

}  // namespace

void FillArray::on_gpu(GpuWork& gpu) const {
  const GpuImage& in = gpu.inputs.front();
  const char* sample = sample_bytes == 1 ? "u8" : (sample_bytes == 2 ? "u16" : "float");
  launch_over_input(gpu, "fill_array<" + in.type + ", " + sample + ">",
                    FillArguments{in.device, textures_of(gpu).new_array(in, sample_bytes), 0});
}

void SampleArray::on_cpu(const CpuWork& work) const {
  const HostImage& in = work.inputs.front();
  const Extent size{in.width, in.height};
  const double largest = sample_bytes == 1 ? 255 : (sample_bytes == 2 ? 65535 : 0);
  const UnitModel unit{sampler_of(*this), size, in.origin, in.row_step, in.channel_step, largest};
  const SampleArguments args = arguments_for(*this, {{}, size}, reinterpret_cast<uint64_t>(&unit));
  work.in_parallel(in.height, [&](int y) {
    for (int x = 0; x < in.width; ++x) {
      const auto pixel =
          in.channels == 3 ? sample_by<3>(filter, args, x, y) : spread<3>(sample_by<1>(filter, args, x, y));
      for (int c = 0; c < in.channels; ++c) work.output.row(y, c)[x] = pixel[c];
    }
  });
}

void SampleArray::on_gpu(GpuWork& gpu) const {
  const GpuImage& in = gpu.inputs.front();
  const uint64_t handle = textures_of(gpu).texture_of(in, sample_bytes, sampler_of(*this));
  launch_over_input(gpu,
                    "sample_array<" + std::to_string(in.channels) +
                        (reads_integers != 0 ? ", true, " : ", false, ") +
                        std::to_string(static_cast<int>(filter)) + ">",
                    arguments_for(*this, gpu.output.device, handle));
}

}  // namespace kernels
