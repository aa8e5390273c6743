// The words in which a filter describes itself. Sliders, the command line and the tests all come from them.
#pragma once

namespace kernels {

enum class Category { tone, colour, combine, blur, detail, denoise, geometry };

// What happens to transparency. A filter's math never sees alpha beside colour.
enum class Alpha {
  keep,     // The result has the first input's alpha.
  compute,  // The math runs on the alpha planes too.
  weigh,    // So it does, and colour is weighted by alpha meanwhile: hidden colour must not bleed out.
};

struct Info {
  const char* name;
  Category category;
  const char* help;
  int inputs = 1;
  bool has_border = false;  // For a filter that lowers to others. A stencil has one anyway.
  float tolerance = 2e-5F;  // Between the CPU and the GPU, whose exp2, log2 and sqrt are approximate.
  float outlier_share = 0;
};

// What a slider covers, and the wider limits of what may be typed.
struct Range {
  double low, high;
  double min = low, max = high;
  bool logarithmic = false;

  [[nodiscard]] constexpr Range allowing(double least, double most) const {
    return {low, high, least, most, logarithmic};
  }
  [[nodiscard]] constexpr Range unbounded() const { return allowing(-1e6, 1e6); }
};

constexpr Range log_range(double low, double high) { return {low, high, low, high, true}; }

// The enumerators of an enum member, in order, with a space between them.
struct Choice {
  const char* names;
};

}  // namespace kernels
