// Exported files: run on the host against the CPU back end, and refused with reasons.
#include "export/export.hpp"

#include <dlfcn.h>

#include <cstring>

#include "cli/run_cli.hpp"
#include "compiler/host_runner.hpp"
#include "core/text.hpp"
#include "cpu/harness.hpp"
#include "export/header_bundle.hpp"
#include "support/files.hpp"

namespace fuselab::testing {
namespace {

// Gives what the command printed.
std::string run_in(const ScratchFolder& folder, const std::string& command) {
  const int status =
      std::system(("cd '" + (folder / "") + "' && (" + command + ") > log 2>&1").c_str());  // NOLINT
  std::string log = read_file(folder / "log");
  if (status != 0) throw Error(command + " failed:\n" + log);
  return log;
}

ExportedFile exported(const Graph& graph, const CudaFileOptions& options) {
  return export_graph(graph, options, widest_backend());
}

// Other floats for Params, by their place in it.
using Changes = std::vector<std::pair<int, float>>;

// An exported chain, built against the shim.
class OnHost {
 public:
  OnHost(const std::string& chain, const ImageInfo& planned) : planned_(planned) {
    file = exported(
        parse_chain(chain),
        {.name = "tested", .input = planned, .output_depth = planned.depth, .keeps_host_forms = true});
    std::string source = file.text;
    // The shim's shared memory is a global.
    for (size_t at = 0; (at = source.find("extern __shared__", at)) != std::string::npos; at += 3)
      source.insert(at, "//");
    source += R"(
      using namespace fuselab::tested;
      extern "C" const char* run(void* in, size_t in_pitch, void* out, size_t out_pitch, Size size, const int* places,
                                 const float* values, int count, void* scratch, size_t bytes, bool launches) {
        Params params;
        for (int i = 0; i < count; ++i) std::memcpy(reinterpret_cast<float*>(&params) + places[i], values + i, 4);
        const Scratch memory{scratch, std::min(bytes, scratch_bytes(size, params))};
        using Sample = decltype(Pitched<SAMPLE>::data);
        const char* problem = check({Sample(in), in_pitch}, {Sample(out), out_pitch}, size, params, memory);
        if (!launches) return problem;
        const cudaError_t status = launch({Sample(in), in_pitch}, {Sample(out), out_pitch}, size, nullptr, params, memory);
        return (status == cudaSuccess) == (problem == nullptr) ? problem : "launch() and check() disagree";
      })";
    const char* sample =
        planned.depth == Depth::u8 ? "uint8_t" : (planned.depth == Depth::u16 ? "uint16_t" : "float");
    run_in(folder_, "'" HOST_COMPILER
                    "' -std=c++20 -Og -mfma -ffp-contract=off -fno-strict-aliasing -fno-gnu-unique -shared "
                    "-fPIC -I'" SOURCE_FOLDER "/tests/compiler' -I'" SOURCE_FOLDER
                    "/tests/export/shim' -o tested.so -DSAMPLE=" +
                        std::string(sample) + " " +
                        folder_.with_file("tested.cpp", "#include <algorithm>\n" + source));
    library_.reset(dlopen((folder_ / "tested.so").c_str(), RTLD_NOW));
    if (!library_) throw Error("cannot open the library");
  }

  // Gives check()'s reason, or nothing.
  std::string call(void* in, size_t in_pitch, void* out, size_t out_pitch, Size size,
                   const Changes& changes = {}, bool launches = true,
                   size_t scratch_bytes = size_t{1} << 24) {
    using Run =
        const char*(void*, size_t, void*, size_t, Size, const int*, const float*, int, void*, size_t, bool);
    std::vector<int> places;
    std::vector<float> values;
    for (const auto& [place, value] : changes) {
      places.push_back(place);
      values.push_back(value);
    }
    scratch_.assign(launches ? scratch_bytes : 16, std::byte{0xff});
    const char* problem = reinterpret_cast<Run*>(dlsym(library_.get(), "run"))(
        in, in_pitch, out, out_pitch, size, places.data(), values.data(), static_cast<int>(places.size()),
        scratch_.data(), scratch_bytes, launches);
    return problem != nullptr ? problem : "";
  }

  // `chain` says the same as the exported one with these changes.
  void expect_like(const std::string& chain, Size size, const Changes& changes = {}) {
    SCOPED_TRACE(chain + " at " + format_size(size));
    const SharedImage input = noise_image({size, planned_.layout, planned_.depth});
    const Image expected = run_chain(chain, input, planned_.depth);
    const auto pitch_of = [](const Image& image, int spare) -> size_t {
      return (round_up(image.size().width, 4) + spare) * image.info().pixel_bytes();
    };
    const size_t in_pitch = pitch_of(*input, 0);
    const size_t out_pitch = pitch_of(expected, 12);
    std::vector in(in_pitch * size.height, std::byte{0xff});
    std::vector out(out_pitch * expected.size().height, std::byte{0xa5});
    for (int y = 0; y < size.height; ++y)
      std::memcpy(&in[y * in_pitch], input->row<std::byte>(y), input->info().row_bytes());
    ASSERT_EQ(call(in.data(), in_pitch, out.data(), out_pitch, size, changes), "");
    for (int y = 0; y < expected.size().height; ++y) {
      ASSERT_EQ(std::memcmp(&out[y * out_pitch], expected.row<std::byte>(y), expected.info().row_bytes()), 0)
          << "row " << y;
      ASSERT_EQ(out[y * out_pitch + pitch_of(expected, 0)], std::byte{0xa5}) << "beyond row " << y;
    }
  }

  void expect_to_take_all_sizes() {
    // Nothing is launched, so the addresses only need to lie apart.
    void* const in = reinterpret_cast<void*>(uintptr_t{1} << 40);   // NOLINT(performance-no-int-to-ptr)
    void* const out = reinterpret_cast<void*>(uintptr_t{1} << 41);  // NOLINT(performance-no-int-to-ptr)
    for (int side = 16; side < 5000; side += 1 + side / 40)
      ASSERT_EQ(call(in, 1 << 18, out, 1 << 18, {side, side * 2 / 3}, {}, false, size_t{1} << 40), "")
          << side;
  }

  ExportedFile file;

 private:
  ImageInfo planned_;
  ScratchFolder folder_;
  std::vector<std::byte> scratch_;
  std::unique_ptr<void, int (*)(void*)> library_{nullptr, dlclose};
};

class ExportedCode : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!host_has_fma()) GTEST_SKIP() << "this processor cannot round as the GPU does";
  }
};

TEST_F(ExportedCode, TakesParametersAtLaunchAndRefusesWhatItCannotDo) {
  const std::string levels = "input black=256 white=40000 | ";
  OnHost code(levels + "unsharp sigma=1 border=mirror | gamma 0.8",
              {{640, 480}, Layout::grey_alpha, Depth::u16});
  EXPECT_EQ(code.file.params, (std::vector<std::string>{"unsharp_sigma", "unsharp_amount", "gamma_gamma"}));
  EXPECT_TRUE(mentions(code.file.text, {"From 0.6667 to 1, as the kernels' radius is fixed", "MIT License",
                                        "input black=256 white=40000"}));
  code.expect_like(levels + "unsharp sigma=1 border=mirror | gamma 0.8", {67, 35});
  code.expect_like(levels + "unsharp sigma=0.7 amount=2 border=mirror | gamma 3", {5, 131},
                   {{0, 0.7F}, {1, 2}, {2, 3}});

  std::vector<std::byte> memory(4096);
  std::byte* in = memory.data();
  std::byte* out = in + 2048;
  EXPECT_EQ(code.call(in, 32, out, 32, {7, 7}), "");
  EXPECT_TRUE(mentions(code.call(in, 32, out, 32, {7, 7}, {{0, 1.1F}}), {"'unsharp' needs other kernels"}));
  EXPECT_TRUE(mentions(code.call(in, 32, out, 32, {7, 7}, {{2, NAN}}), {"gamma_gamma is out of range"}));
  EXPECT_TRUE(mentions(code.call(in, 32, out, 32, {0, 7}), {"size"}));
  EXPECT_TRUE(mentions(code.call(in, 28, out, 32, {7, 7}), {"pitch is less"}));
  EXPECT_TRUE(mentions(code.call(in, 32, out, 40, {7, 7}), {"pitch is not aligned"}));
  EXPECT_TRUE(mentions(code.call(in + 4, 32, out, 32, {7, 7}), {"pointer is not aligned"}));
  EXPECT_TRUE(mentions(code.call(nullptr, 32, out, 32, {7, 7}), {"null"}));
  EXPECT_TRUE(mentions(code.call(in, 32, in + 64, 32, {7, 7}), {"overlaps"}));
}

TEST_F(ExportedCode, ResamplesAtAnySize) {
  const std::string chain = "sobel | resize 0.5 method=lanczos | resize 2 | box 50 border=zero";
  OnHost code(chain, {{640, 480}, Layout::grey, Depth::u8});
  code.expect_like(chain, {131, 45});
  code.expect_like(chain, {64, 20});
  code.expect_to_take_all_sizes();
  std::vector<std::byte> memory(4096);
  EXPECT_TRUE(
      mentions(code.call(memory.data(), 16, memory.data() + 2048, 16, {16, 16}, {}, true, 16), {"scratch"}));
}

TEST_F(ExportedCode, WorksOutGathersAndExpressionsForTheSize) {
  const auto chain = [](const std::string& angle, const std::string& gain) {
    return "rotate " + angle + " method=bilinear canvas=grow | expression 'slider k = " + gain +
           " in 0..3; rgb = rgb[1, 0] * (k + 2) * x / width' | flip";
  };
  OnHost code(chain("20", "1"), {{640, 480}, Layout::grey, Depth::f32});
  code.expect_like(chain("20", "1"), {37, 21});
  code.expect_like(chain("-33", "2.5"), {18, 41}, {{0, -33}, {1, 2.5F}});
}

TEST(Export, MarksAProductHoweverItIsWritten) {
  const auto marked = [](const std::string& body) {
    const std::string start = "int host = 2 * 3;\nPIXEL_FN auto f(Pair p = {},\n  Tap* taps) {\n";
    const std::string end = "\n}\nint after = 4 * 5;\n";
    const std::string text = with_unfused_products("f.hpp", start + body + end);
    EXPECT_TRUE(text.starts_with(start) && text.ends_with(end)) << text;
    return text.substr(start.size(), text.size() - start.size() - end.size());
  };
  EXPECT_EQ(marked("a * b + c*d + e[0]*(f)"), "a *unfused* b + c*unfused*d + e[0]*unfused*(f)");
  EXPECT_EQ(marked("a *\n b + c\n * d"), "a *unfused*\n b + c\n *unfused* d");
  EXPECT_EQ(marked("if (a) {\n}\nreturn *p * *q;"), "if (a) {\n}\nreturn *p *unfused* *q;");
  const std::string no_products = "float* p = g(/*a * b*/ \"* }\", *q);  // c * d";
  EXPECT_EQ(marked(no_products), no_products);
  for (const char* unclear : {"a *= b;", "a *b", "a* b", "i++*b"}) {
    try {
      ADD_FAILURE() << "it gave " << marked(unclear);
    } catch (const Error& error) {
      EXPECT_TRUE(mentions(error.what(), {"f.hpp:4", "a = a * b"}));
    }
  }
}

TEST(Export, NamesEveryNodeThatItCannotExport) {
  const ScratchFolder folder;
  expect_refusal({"export", "--chain", "equalize | gamma 2 | lut look=teal_orange | gaussian method=npp",
                  "-o", folder / "a.cu"},
                 1, {"'equalize'", "whole images", "'lut'", "3D texture", "'gaussian'", "NPP"});
  expect_refusal({"export", "--chain", "gamma 2", "-o", folder / "graph.json"}, 2, {".cu"});
  EXPECT_EQ(folder.count_entries(), 0);
}

TEST(Export, HonoursPlanChoicesOrSaysThatItDoesNot) {
  const ScratchFolder folder;
  const Json report = json_of({"export", "--chain", "gamma 2 | sobel", "-o", folder / "a.cu", "--grey",
                               "--set", "gamma.plan.cut=force", "--set", "sobel.plan.memory=texture_array"});
  EXPECT_EQ(report["kernels"], 2);
  EXPECT_TRUE(mentions(report["notes"].dump(), {"sobel.plan.memory=texture_array is not exported"}));
}

TEST_F(ExportedCode, KeepsNamesOutOfTheCode) {
  Graph graph = parse_chain("gamma 2 | gamma 3 | contrast 2");
  const std::vector<std::string> names{"*/ #error", "\"\n#error \\", "static"};
  for (size_t i = 0; i < names.size(); ++i) graph.nodes[i + 2].inputs = {graph.nodes[i + 1].id = names[i]};
  const ExportedFile file =
      exported(graph, {.name = "int", .input = {{64, 48}, Layout::grey}, .keeps_host_forms = true});
  EXPECT_EQ(file.name, "my_int");
  EXPECT_EQ(file.params, (std::vector<std::string>{"error_gamma", "error_gamma_2", "my_static_amount"}));
  const ScratchFolder folder;
  EXPECT_EQ(run_in(folder, "'" HOST_COMPILER "' -std=c++20 -fsyntax-only -Wcomment -I'" SOURCE_FOLDER
                           "/tests/compiler' -I'" SOURCE_FOLDER "/tests/export/shim' " +
                               folder.with_file("named.cpp", file.text)),
            "");
}

}  // namespace
}  // namespace fuselab::testing
