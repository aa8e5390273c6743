// Decides how an exported file gets a node's values at launch. It finds out by lowering the node alone, with
// other parameters and at other sizes.
#pragma once

#include "compiler/lowering_trace.hpp"
#include "host/expression_parser.hpp"

namespace fuselab {

// A parameter that launch() takes.
struct LiveParam {
  ParamSpec spec;
  double value = 0;
  double low = 0, high = 0;  // Beyond these the node needs other kernels.
  std::string member;        // Of the exported struct.
};

struct NodeRecipe {
  enum class Kind {
    constant,    // The lab's values are written out.
    replay,      // The filter's own lower() runs at launch.
    expression,  // Terms that are the same in every pixel are worked out at launch.
  };

  Node node;
  Kind kind = Kind::constant;
  std::string type, header;  // Of the filter.
  std::vector<Picture> inputs;
  std::vector<LoweringTrace::Step> steps;
  std::vector<LiveParam> live;

  // For each step: whether it is as large as the node's input, and whether its taps keep their pattern, at
  // any size.
  std::vector<bool> follows_input, keeps_pattern;
  bool result_follows_input = true;
  Size input_size, result_size;
  bool needs_planned_size = false;

  std::map<size_t, int> term_of_step;  // expression: the term that is a step's number.
};

// `size` is that of the graph's inputs. The members of the live parameters are left to name.
NodeRecipe recipe_for(const Node& node, const LoweringTrace& trace, Size size);

// The C++ for an operator of an expression that launch() can work out; empty for any other.
std::string host_operation(kernels::Operator op, const std::vector<std::string>& operands);

}  // namespace fuselab
