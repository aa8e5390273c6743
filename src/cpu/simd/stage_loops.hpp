// Wraps the math of any point or stencil stage in a loop over a rectangle. What kind of stage it is, and how
// many inputs it takes, is read from the struct itself.
#pragma once

#include "cpu/simd/block.hpp"

namespace simd {

using fuselab::cpu::most_inputs;
using fuselab::cpu::StageCall;
using fuselab::cpu::StageRoutine;

// A colour pixel has three independent sums already, and would not fit the registers four times over.
template <int C>
constexpr int vectors_in_block = C == 1 ? 4 : 2;

template <int C>
struct Window {
  const float* centre;
  ptrdiff_t row_step, channel_step;

  PIXEL_FN auto operator()(int dx, int dy) const {
    constexpr int vectors = vectors_in_block<C>;
    Pixel<Block<vectors>, C> pixel;
    for (int c = 0; c < C; ++c)
      pixel[c] = load_block<vectors>(centre + c * channel_step + (dy * row_step + dx));
    return pixel;
  }
};

template <class Stage>
concept IsStencil = requires(const Stage& stage) { stage.access().radius_x; };

template <class Stage>
concept HasTable = requires(const Stage& stage) { stage.table_size(); };

template <class Stage, class... Arguments>
concept Takes =
    (HasTable<Stage> && requires(const Stage& stage, const Arguments&... arguments, const float* table) {
      stage(arguments..., table);
    }) || (!HasTable<Stage> && requires(const Stage& stage, const Arguments&... arguments) {
      stage(arguments...);
    });

// A stencil's math gets the window, and a point stage's gets the pixel at its centre.
template <class Stage, int C>
PIXEL_FN auto argument_for(const Window<C>& window) {
  if constexpr (IsStencil<Stage>) {
    return window;
  } else {
    return window(0, 0);
  }
}

template <class Stage, int Input>
using GreyArgument = decltype(argument_for<Stage>(Window<1>{}));

template <class Stage, int C, int... Input>
[[gnu::flatten]] void run_stage(const StageCall& shared_call) {
  // Local copies can stay in registers: no store to the output could change them.
  const StageCall call = shared_call;
  Stage stage{};
  if constexpr (!__is_empty(Stage)) __builtin_memcpy(&stage, call.definition, sizeof stage);

  for (int y = 0; y < call.height; ++y) {
    for (int x = 0; x < call.width; x += vectors_in_block<C> * vector_width) {
      const auto argument = [&](const fuselab::cpu::Planes& in) {
        return argument_for<Stage>(Window<C>{in.origin + y * in.row_step + x, in.row_step, in.channel_step});
      };
      const auto result = [&] {
        if constexpr (HasTable<Stage>) {
          return stage(argument(call.inputs[Input])..., call.table);
        } else {
          return stage(argument(call.inputs[Input])...);
        }
      }();
      float* out = call.output.origin + y * call.output.row_step + x;
      for (int c = 0; c < result.channels; ++c) store_block(out + c * call.output.channel_step, result[c]);
    }
  }
}

// Offers the math one more input until it accepts.
template <class Stage, int... Input>
constexpr StageRoutine routine_for(const char* name) {
  if constexpr (Takes<Stage, GreyArgument<Stage, Input>...>) {
    return {name, run_stage<Stage, 1, Input...>, run_stage<Stage, 3, Input...>};
  } else if constexpr (sizeof...(Input) < most_inputs) {
    return routine_for<Stage, Input..., sizeof...(Input)>(name);
  } else {
    return {name};
  }
}

}  // namespace simd
