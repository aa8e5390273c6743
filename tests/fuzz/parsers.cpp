// What each parser promises of any input, and the inputs that mutations start from.
#include "parsers.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/text.hpp"
#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "graph/validate.hpp"
#include "host/colour_table.hpp"
#include "host/expression_parser.hpp"
#include "io/codecs.hpp"
#include "io/exif.hpp"

namespace fuselab::testing {
namespace {

using namespace std::string_literals;

void promise(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("broken promise: " + what);
}

void check_that_it_saves(const Graph& graph) {
  const std::string text = format_graph(graph);
  Graph reopened;
  try {
    reopened = parse_graph(text);
  } catch (const Error& error) {
    promise(false, "a saved graph opens, but: "s + error.what());
  }
  promise(format_graph(reopened) == text, "saving twice changes nothing");
  // Checking a `lut` would open whatever file the mutation named.
  if (!graph.ids_of("lut").empty()) return;
  promise(find_problems(reopened).empty() == find_problems(graph).empty(), "saving neither breaks nor mends");
}

void read_graph(std::string_view text) { check_that_it_saves(parse_graph(text)); }

// The second line, if there is one, is a --set.
void read_chain(std::string_view text) {
  if (lower_case(text).find("lut") != std::string::npos) throw Error("it could open a file");
  const size_t line_end = text.find('\n');
  Graph graph = parse_chain(text.substr(0, line_end));
  if (line_end != std::string_view::npos) apply_setting(graph, text.substr(line_end + 1));
  check_that_it_saves(graph);
}

void read_expression(std::string_view code) {
  const std::vector<kernels::Slider> sliders = kernels::sliders_in(code);
  const kernels::ParsedExpression parsed = kernels::parse_expression(code);
  const auto all_before = [](const auto& terms, ptrdiff_t end) {
    return std::ranges::all_of(terms, [&](int term) { return term >= 0 && term < end; });
  };
  for (int i = 0; i < std::ssize(parsed.terms); ++i) {
    promise(all_before(parsed.terms[i].operands, i), "operands come before their term");
  }
  promise(all_before(parsed.results, std::ssize(parsed.terms)), "results are terms");
  promise(sliders.size() == parsed.sliders.size(), "sliders are found alike with or without the rest");
  for (const kernels::Slider& slider : sliders) {
    promise(slider.low <= slider.value && slider.value <= slider.high, "a slider starts within its range");
  }
}

void read_cube(std::string_view text) {
  const kernels::ColourTables tables = kernels::parse_cube(text);
  promise(tables.size() == 1 || tables.size() == 2, "there are one or two tables");
  for (const kernels::ColourTable& table : tables) {
    for (int c = 0; c < 3; ++c) {
      promise(std::isfinite(table.domain.low[c]) && std::isfinite(table.domain.scale[c]),
              "the domain is finite");
    }
  }
}

template <MakeDecoder* make_decoder>
void read_image(std::string_view bytes) {
  InputFile file(InputFile::Bytes{bytes});
  const std::unique_ptr<Decoder> decoder = make_decoder(file);
  const ImageInfo& info = decoder->header.info;
  promise(info.size.area() <= 8 * std::ssize(bytes),
          "a header is believed only if the file can hold its image");
  Image image(info);
  decoder->read_all(image.data());
  promise(info.layout != Layout::rgb || image.at(info.size.width - 1, info.size.height - 1, 3) == 1,
          "colour is opaque");
}

void read_exif_block(std::string_view block) {
  try {
    const Exif exif = parse_exif(block);
    promise(parse_exif(format_exif(exif)) == exif, "EXIF reads back as it was written");
    const std::string output = exif_for_output(block, {3, 2});
    promise(parse_exif(output).orientation == 1, "an output is upright");
    promise(exif_label.size() + output.size() <= 65533, "it fits a JPEG marker");
    if (!output.empty() || exif.orientation != 1) return;
  } catch (const Error& error) {
    promise(false, "damaged EXIF is no error, but: "s + error.what());
  }
  throw Error("nothing of it is left");
}

std::string npy(const std::string& type, const std::string& order, const std::string& shape) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + std::string(48, '\x3C');
}

Parser graph_parser() {
  return {"graph",
          read_graph,
          {R"({"version": 1, "space": "linear", "view": {"zoom": [1, 2.5]}, "nodes": [
  {"id": "in", "filter": "input", "path": "a.png", "params": {"white": 4095}, "position": [1.5, -2]},
  {"id": "soft", "filter": "gaussian", "inputs": ["in"], "params": {"sigma": 2, "border": "wrap"}, "plan": {"cut": "force"}},
  {"id": "out", "filter": "output", "inputs": ["soft"], "note": "a\nb"}]})",
           "\xEF\xBB\xBF// Typed\r\n"
           R"({"Nodes": [{"id": 1, "filter": "Convolve", "inputs": [null,], "bypass": True,
  "params": {"kernel": [[1, .5], [3, 4]]}}, /* , */ {"id": "e", "filter": "expression", "params": {"code": ["r = g"]}},],})",
           "\xFF\xFE{\0\"\0n\0o\0d\0e\0s\0\"\0:\0[\0]\0}\0"s},
          {"{",
           "}",
           "[",
           "]",
           "\"",
           ",",
           ":",
           "/*",
           "*/",
           "//",
           "\\u0000",
           "\\",
           "1e999",
           "-0",
           "null",
           "\"inputs\"",
           "\"params\"",
           "\"curves\"",
           "\"colour_matrix\"",
           "\"mix\"",
           "\"plan\"",
           "\u00A0"}};
}

Parser chain_parser() {
  return {"chain",
          read_chain,
          {"gaussian sigma=2.5 border='wrap' | gamma 0.8\ngamma.gamma=2",
           "zone_plate | convolve 1,2,1;2,4/3,2;1,2,1",
           "input white=4095 | expression “r = g * 2” | curves\nplan.tuning=off"},
          {"|", "=", "'", "\"", "“", "”", ",", ";", "/", " ", ".", ".plan.", "1e999", "output", "input",
           "colour_matrix", "resize", "\u00A0"}};
}

Parser expression_parser() {
  return {
      "expression",
      read_expression,
      {"r = r * 1.1; b = max(g, b)", "t = x / width; rgb = t > 0.5 ? rgb : 1 - rgb // half\na = r[1, -1] ^ 2",
       "slider gain = 1 in 0..4\nrgb = clamp(rgb * gain, 0, 1)"},
      {"[", "(",  ")",   ",",       ";",    "=",    "+=",    "?",      ":",    "-",  "^", "&&",
       "!", "..", "rgb", "slider ", " in ", "mix(", "sqrt(", "height", "1e38", "/0", "\n"}};
}

Parser cube_parser() {
  return {
      "cube",
      read_cube,
      {"TITLE \"a\"\nLUT_3D_SIZE 2\nDOMAIN_MAX 2 2 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 "
       "1\n",
       "# A curve\r\nLUT_1D_SIZE 2\r\nLUT_1D_INPUT_RANGE -1 1\r\nLUT_IN_VIDEO_RANGE\r\n0 0 0\r\n1 .5 1e0"},
      {"LUT_1D_SIZE 2\n", "LUT_3D_SIZE 256\n", "DOMAIN_MIN ", "LUT_OUT_VIDEO_RANGE\n", "0 0 0\n", "#", "\r",
       " ", "1e37", "1e-30", "-", "nan"}};
}

Parser pnm_parser() {
  return {"pnm",
          read_image<pnm_decoder>,
          {"P1 3 1\n10 1", "P2\r\n2 1\r\n4095\r\n4095 # white\r\n7", "P3 1 1 15 15 1 0", "P4 9 2\nabcd",
           "P5 2 1 65535\nabcd", "P6\n# a scan\n2 1\n127\nabcdef", "Pf\n1 2\n-1.0\nabcdefgh",
           "PF 1 1 1\nabcdefghijkl"},
          {"#", "\n", "\r\n", " ", "0", "255", "65536", "1048576", "99999999999999999999", "-"}};
}

Parser npy_parser() {
  return {"npy",
          read_image<npy_decoder>,
          {npy("|u1", "False", "(2, 3)"), npy(">u2", "True", "(2, 2, 3)"), npy("<f2", "False", "(1, 2, 4)"),
           npy(">f8", "True", "(3, 1, 2)")},
          {"(", ")", ",", "'", ":", "f4", "b1", "True", "-1", "9223372036854775807", "1048576"}};
}

Parser exif_parser() {
  const Exif camera{6,
                    {{0x010F, {2, "A maker\0"s}}},
                    {{0x829A, {5, "\1\0\0\0\xFA\0\0\0"s}}, {0x927C, {7, "Nikon note"}}},
                    {{1, {2, "N\0"s}}}};
  return {
      "exif",
      read_exif_block,
      {format_exif(camera), "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x08\0\0"s,
       "II+\0\x08\0\0\0\x10\0\0\0\0\0\0\0"s + format_directory(camera.main, 16, true)},
      {"\x69\x87", "\x25\x88", "\x12\x01", "\x05\xA0", "\xFF\xFF\xFF\xFF", "\0\0\0\0"s, "\x08\0\0\0"s, "MM"}};
}

}  // namespace

std::span<const Parser> parsers() {
  static const std::vector all{graph_parser(), chain_parser(), expression_parser(), cube_parser(),
                               pnm_parser(),   npy_parser(),   exif_parser()};
  return all;
}

bool accepts(const Parser& parser, std::string_view bytes) {
  try {
    parser.read(bytes);
    return true;
  } catch (const Error& error) {
    promise(*error.what() != '\0', "a refusal has a cause");
    return false;
  }
}

}  // namespace fuselab::testing
