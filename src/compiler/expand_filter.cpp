#include "compiler/expand_filter.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "all_definitions.hpp"
#include "compiler/tally.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace fuselab {
namespace {

using kernels::Alpha;

template <class Definition>
constexpr StageType type_of;
#define NAME_TYPE(Definition, header) \
  template <>                         \
  [[maybe_unused]] constexpr StageType type_of<kernels::Definition>{#Definition, header};
FOR_EACH_FILTER(NAME_TYPE)
FOR_EACH_STAGE(NAME_TYPE)
#undef NAME_TYPE

template <class Definition, class Access>
concept Reads = requires(const Definition& definition) {
  { definition.access() } -> std::same_as<Access>;
};

template <class Definition>
concept HasTable = requires(const Definition& definition) { definition.table_size(); };

template <class Definition>
void for_each_param(auto visit) {
  if constexpr (requires { Definition::describe(visit); }) Definition::describe(visit);
}

template <class Definition>
std::vector<std::byte> bytes_of(const Definition& definition) {
  static_assert(
      std::is_trivially_copyable_v<Definition> && (std::is_empty_v<Definition> || alignof(Definition) == 4),
      "a filter's members are ints, floats and enums: its bytes are hashed and sent to the GPU");
  std::vector<std::byte> bytes(std::is_empty_v<Definition> ? 0 : sizeof definition);
  if (!bytes.empty()) std::memcpy(bytes.data(), &definition, bytes.size());
  return bytes;
}

std::string nth_word(std::string_view words, int n) {
  for (; n > 0; --n) words.remove_prefix(words.find(' ') + 1);
  return std::string(words.substr(0, words.find(' ')));
}

// Integers and choices shape the code, so they become constants in it. Floats stay arguments.
template <class Definition>
std::vector<StructuralValue> structure_of(const Definition& definition) {
  std::vector<StructuralValue> structure;
  for_each_param<Definition>(
      [&]<class T>(T Definition::* member, const char* name, auto domain, const char*) {
        if constexpr (std::is_enum_v<T>) {
          const int value = static_cast<int>(definition.*member);
          structure.push_back({name, value, nth_word(domain.names, value)});
        } else if constexpr (std::is_integral_v<T>) {
          structure.push_back({name, definition.*member, ""});
        }
      });
  return structure;
}

template <int Channels>
kernels::Pixel<Tally, Channels> tally_pixel(int input, int dx, int dy) {
  kernels::Pixel<Tally, Channels> pixel;
  for (int c = 0; c < Channels; ++c) pixel[c] = Tally::sample(input, c, dx, dy);
  return pixel;
}

// Runs the math on tallies, to learn its cost and how many channels it makes.
template <int Channels, size_t Inputs, class Definition>
void rehearse(const Definition& definition, Stage& stage) {
  Tally::Ledger ledger;
  Tally::ledger = &ledger;
  const auto count = [&](const auto&... in) {
    ledger.counts = {};
    ledger.undecided = Tally::assumed_rounds * Channels;
    if constexpr (HasTable<Definition>) {
      stage.channels = definition(in..., stage.table.data()).channels;
    } else {
      stage.channels = definition(in...).channels;
    }
    return ledger.counts;
  };

  if constexpr (Reads<Definition, kernels::Stencil>) {
    const auto window_at = [&](int y) {
      return [&ledger, y](int dx, int dy) {
        ++ledger.counts.reads;
        return tally_pixel<Channels>(0, dx, y + dy);
      };
    };
    // Only a small square window shares much arithmetic with the one above it.
    ledger.spot_repeats = stage.radius_x == 1 && stage.radius_y == 1;
    stage.operations = count(window_at(0));
    stage.next_row_operations = ledger.spot_repeats ? count(window_at(1)) : stage.operations;
  } else {
    stage.operations = [&]<size_t... I>(std::index_sequence<I...>) {
      return count(tally_pixel<Channels>(I, 0, 0)...);
    }(std::make_index_sequence<Inputs>{});
  }
  Tally::ledger = nullptr;
}

template <size_t Inputs, class Definition>
Stage math_stage(Definition definition, int input_channels) {
  static_assert(type_of<Definition>.name[0] != '\0', "math belongs in kernels/filters or kernels/stages");
  if constexpr (requires { definition.prepare(); }) definition.prepare();
  Stage stage;
  stage.type = type_of<Definition>;
  stage.definition = bytes_of(definition);
  stage.structure = structure_of(definition);
  if constexpr (HasTable<Definition>) {
    if (definition.table_size() > kernels::table_capacity) throw Error("its table of weights is too long");
    stage.table.resize(definition.table_size());
    definition.fill_table(stage.table.data());
  }
  if constexpr (Reads<Definition, kernels::Stencil>) {
    stage.kind = StageKind::stencil;
    stage.radius_x = definition.access().radius_x;
    stage.radius_y = definition.access().radius_y;
  }
  if (input_channels == 1) {
    rehearse<1, Inputs>(definition, stage);
  } else {
    rehearse<3, Inputs>(definition, stage);
  }
  return stage;
}

// The `add` that a filter's lower() is given: add(definition, pictures...) is that filter's or stage's
// result.
class Adder {
 public:
  explicit Adder(PipelineBuilder& builder) : builder_(builder) {}

  template <class Definition, class... Others>
  Picture operator()(const Definition& definition, const Picture& first, const Others&... others) {
    Alpha rule = Alpha::keep;
    if constexpr (requires { definition.alpha(); }) rule = definition.alpha();
    if (rule == Alpha::keep || !(first.alpha || ... || others.alpha)) {
      return builder_.picture(on_colour(definition, first, others...), first.alpha);
    }

    const Picture alpha = builder_.picture(on_colour(definition, alpha_of(first), alpha_of(others)...));
    if (rule == Alpha::compute) {
      return builder_.picture(on_colour(definition, colour_of(first), colour_of(others)...), alpha.colour);
    }
    if (alpha.colour == first.alpha) return first;  // At these settings the filter does nothing.
    const Picture weighted = builder_.picture(on_colour(definition, weighed(first), weighed(others)...));
    return builder_.picture(on_colour(kernels::Unpremultiply{}, weighted, alpha), alpha.colour);
  }

 private:
  Picture colour_of(const Picture& picture) { return builder_.picture(picture.colour); }
  Picture alpha_of(const Picture& picture) {
    return builder_.picture(picture.alpha ? *picture.alpha : on_colour(kernels::Opaque{}, picture));
  }
  Picture weighed(const Picture& picture) {
    return builder_.picture(on_colour(kernels::Premultiply{}, picture, alpha_of(picture)));
  }

  template <class Definition, class... Inputs>
  StageId on_colour(const Definition& definition, const Inputs&... inputs) {
    if constexpr (requires { definition.lower(*this, inputs...); }) {
      return definition.lower(*this, inputs...).colour;
    } else if constexpr (Reads<Definition, kernels::Resample>) {
      const std::vector<std::byte> bytes = bytes_of(definition);
      return builder_.add_resample(
          inputs.colour..., definition.access(),
          [&](int output, kernels::Tap* taps) { definition.list_taps(output, taps); },
          Hasher().add(typeid(Definition).name()).add_bytes(bytes.data(), bytes.size()).value());
    } else {
      Stage stage =
          math_stage<sizeof...(Inputs)>(definition, std::max({builder_[inputs.colour].channels...}));
      stage.inputs = {inputs.colour...};
      return builder_.add_math(std::move(stage));
    }
  }

  PipelineBuilder& builder_;
};

template <class Filter>
Filter configured(const Node& node) {
  Filter filter{};
  const FilterSpec& spec = *find_filter(Filter::info.name);
  for_each_param<Filter>([&]<class T>(T Filter::* member, const char* name, auto, const char*) {
    filter.*member = static_cast<T>(numeric_value(node, *spec.find_param(name)));
  });
  return filter;
}

template <class Filter>
Picture expand(PipelineBuilder& builder, const Node& node, std::span<const Picture> inputs) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return Adder(builder)(configured<Filter>(node), inputs[I]...);
  }(std::make_index_sequence<Filter::info.inputs>{});
}

}  // namespace

double numeric_value(const Node& node, const ParamSpec& param) {
  const ParamValue& value = param_value(node, param);
  if (param.kind != ParamKind::choice) return std::get<double>(value);
  return static_cast<double>(std::ranges::find(param.choices, std::get<std::string>(value)) -
                             param.choices.begin());
}

Picture expand_filter(PipelineBuilder& builder, const Node& node, std::span<const Picture> inputs) {
#define ENTRY(Filter, header) {kernels::Filter::info.name, &expand<kernels::Filter>},
  static const std::map<std::string_view, decltype(&expand_filter)> expanders{FOR_EACH_FILTER(ENTRY)};
#undef ENTRY
  return expanders.at(node.filter)(builder, node, inputs);
}

Stage copy_stage(int channels) { return math_stage<1>(kernels::Copy{}, channels); }

}  // namespace fuselab
