// Binds the files of a command line to a graph's input and output nodes.
#include "cli/file_jobs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "io/image_file.hpp"

namespace fuselab::cli {
namespace {

namespace fs = std::filesystem;

// A folder that does not exist yet is known by its final slash, or by being given too many images for a file.
bool is_folder(const fs::path& output, bool too_many_inputs) {
  std::error_code unreadable;
  return fs::is_directory(output, unreadable) || output.string().ends_with('/') ||
         (too_many_inputs && !output.has_extension());
}

FileJob job_in_folders(const fs::path& input, const ApplyOptions& options, const Graph& graph) {
  fs::path name = input.filename();
  if (options.depth == Depth::f32 && !holds_depth(name, Depth::f32)) {
    name.replace_extension(".npy");
  } else if (!is_writable_format(name)) {
    name.replace_extension(".png");
  }
  FileJob job{bind_inputs({input}, graph), {}};
  for (const std::string& folder : options.outputs) job.outputs.push_back(folder / name);
  return job;
}

// The same for every path to one file.
fs::path identity_of(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

void check_nothing_is_overwritten(const std::vector<FileJob>& jobs, bool in_place) {
  std::set<fs::path> inputs;
  for (const FileJob& job : jobs) {
    for (const fs::path& input : job.inputs) inputs.insert(identity_of(input));
  }
  std::map<fs::path, const FileJob*> writers;
  for (const FileJob& job : jobs) {
    for (const fs::path& output : job.outputs) {
      const fs::path identity = identity_of(output);
      const auto [first, is_new] = writers.emplace(identity, &job);
      if (!is_new && first->second == &job) throw Error("two outputs would both be " + output.string());
      if (!is_new) {
        throw Error("the results of " + first->second->inputs[0].string() + " and " + job.inputs[0].string() +
                    " would both be " + output.string() + "; rename one, or run them into different folders");
      }
      if (!in_place && inputs.contains(identity)) {
        throw Error(output.string() + " is an input; name another output, or pass --in-place to replace it");
      }
    }
  }
}

void check_writable(const fs::path& output, std::optional<Depth> depth) {
  output_depth(output, Depth::u8, depth);  // Throws for a wrong extension or depth.
  check_folder_of(output);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot make the folder " + folder.string() + ": " + error.message());
}

}  // namespace

std::vector<fs::path> bind_inputs(std::vector<fs::path> files, const Graph& graph) {
  const std::vector<std::string> ids = graph.ids_of(input_filter);
  if (ids.empty() && !files.empty()) {
    throw UsageError("the graph makes its own image and has no input node, so it cannot take " +
                     files.front().string());
  }
  if (files.size() > ids.size()) {
    throw UsageError("the graph has " + counted(ids.size(), "input") + ", not " +
                     std::to_string(files.size()) +
                     "; to run it on each image in turn, give a folder as the output");
  }
  while (files.size() < ids.size()) {
    const Node& node = *graph.find(ids[files.size()]);
    if (node.path.empty()) {
      throw UsageError("no image is given for node " + in_quotes(node.id) + "; the graph has " +
                       counted(ids.size(), "input"));
    }
    files.emplace_back(node.path);
  }
  return files;
}

void check_folder_of(const fs::path& output) {
  std::error_code unreadable;
  if (output.has_parent_path() && !fs::is_directory(output.parent_path(), unreadable)) {
    throw Error("cannot write " + output.string() + ": there is no folder " + output.parent_path().string());
  }
}

std::vector<FileJob> plan_file_jobs(const ApplyOptions& options, const Graph& graph) {
  const std::vector<std::string> output_ids = graph.ids_of(output_filter);
  if (options.outputs.size() != output_ids.size()) {
    throw UsageError("the graph has " + counted(output_ids.size(), "output") + " (" + joined(output_ids) +
                     "); give -o once for each");
  }
  const bool too_many_inputs = options.inputs.size() > graph.ids_of(input_filter).size();
  const auto folders = std::ranges::count_if(
      options.outputs, [&](const std::string& output) { return is_folder(output, too_many_inputs); });
  const std::vector<fs::path> inputs(options.inputs.begin(), options.inputs.end());

  std::vector<FileJob> jobs;
  if (folders == 0) {
    jobs.push_back({bind_inputs(inputs, graph), {options.outputs.begin(), options.outputs.end()}});
    for (const fs::path& output : jobs[0].outputs) check_writable(output, options.depth);
  } else if (folders != std::ssize(options.outputs)) {
    throw UsageError("the outputs must be all files or all folders");
  } else if (inputs.empty() && graph.ids_of(input_filter).empty()) {
    throw UsageError(
        "the graph has no input to name its result after; give a file as the output, not a folder");
  } else if (inputs.empty()) {
    jobs.push_back(job_in_folders(bind_inputs({}, graph).at(0), options, graph));
  } else {
    for (const fs::path& input : inputs) jobs.push_back(job_in_folders(input, options, graph));
  }
  check_nothing_is_overwritten(jobs, options.in_place);
  if (folders > 0) std::ranges::for_each(options.outputs, make_folder);
  return jobs;
}

}  // namespace fuselab::cli
