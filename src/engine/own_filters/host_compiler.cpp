#include "engine/own_filters/host_compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <future>
#include <iterator>
#include <sstream>
#include <thread>

#include "compiler/compiler_log.hpp"
#include "compiler/kernel_headers.hpp"
#include "compiler/math_stage.hpp"
#include "compiler/user_code.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "cpu/instruction_set.hpp"
#include "host/shared_library.hpp"

namespace fuselab {

// The files of src/ that the two parts include.
std::span<const EmbeddedFile> user_build_sources();

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The lab's own headers take long to read and the loops long to optimise, so the two are built side by side.
struct Part {
  const char* name;
  const char* source;
  const char* entry;
  Words flags;
};

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Part description_part() {
  return {"description", "compiler/user_description.cpp.in", "describe_user_code", {"-O0"}};
}

Part loops_part() {
  const std::string_view set = cpu::choose_instruction_set().setting;
  const std::string flags = set == "avx512" ? FUSELAB_AVX512_FLAGS : set == "avx2" ? FUSELAB_AVX2_FLAGS : "";
  // The warning finds v[1] of a grey pixel.
  return {"loops", "cpu/simd/user_loops.cpp.in", "user_routine",
          words_of(FUSELAB_LOOP_FLAGS " -Werror=array-bounds " + flags)};
}

// $CXX may be a path with spaces in it, or a command with arguments, such as "ccache g++".
Words compiler_command() {
  const char* chosen = std::getenv("CXX");
  if (chosen == nullptr || trimmed(chosen).empty()) return {"c++"};
  std::error_code ignored;
  return fs::is_regular_file(chosen, ignored) ? Words{chosen} : words_of(chosen);
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// With no shell. Its output goes to `log`.
bool run_compiler(Words command, const fs::path& log, const std::stop_token& stop) {
  Words environment{"LC_ALL=C"};  // The log is read by its English words.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("LC_ALL=")) environment.emplace_back(*entry);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // So that its own children end with it.
  pid_t process = 0;
  const int failure = posix_spawnp(&process, command.front().c_str(), &actions, &attributes,
                                   pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error("--filters needs a C++ compiler, and " + in_quotes(command.front()) + " cannot be run (" +
                std::generic_category().message(failure) +
                "); install g++ 12 or later (sudo apt install g++), or name one in CXX");
  }
  return wait_for_child(process, stop) == 0;
}

// A private folder with every header in it, which is removed with this object.
class BuildFolder {
 public:
  BuildFolder() {
    std::error_code unset;
    const fs::path parent = fs::temp_directory_path(unset);
    std::string name = fs::absolute((unset ? "/tmp" : parent) / "fuselab-filter-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr)
      throw Error("cannot make " + name + "; set TMPDIR to a folder that can be written");
    path_ = name;
  }
  ~BuildFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  BuildFolder(const BuildFolder&) = delete;
  BuildFolder& operator=(const BuildFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

  // Unlike write_file(), it does not wait for the disk.
  void put(const fs::path& name, std::string_view text) const {
    fs::create_directories((path_ / name).parent_path());
    if (!(std::ofstream(path_ / name, std::ios::binary) << text << std::flush))
      throw Error("cannot write " + (path_ / name).string());
  }

 private:
  fs::path path_;
};

// Empty unless it is this user's alone, since what lies in it is run.
fs::path code_cache_folder() {
  const fs::path folder = cache_folder() / "filters";
  std::error_code ignored;
  fs::create_directories(cache_folder(), ignored);
  ::mkdir(folder.c_str(), 0700);
  struct stat status{};
  const bool is_ours = ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                       status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_ours ? folder : fs::path();
}

// Every save adds files, so the oldest go. A library that is open outlives its file.
void trim(const fs::path& folder) {
  constexpr size_t most_files = 400;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    files.emplace_back(entry.last_write_time(ignored), entry.path());
  std::ranges::sort(files, std::greater{});
  for (size_t i = most_files; i < files.size(); ++i) fs::remove(files[i].second, ignored);
}

void* entry_of(const fs::path& library, const Part& part) {
  const SharedLibrary opened({library.string()});
  void* entry = nullptr;
  if (opened.is_open()) opened.find(part.entry, entry);
  return entry;
}

void* build(const UserFilter& filter, const Part& part, const std::stop_token& stop) {
  const std::string name = fs::path(filter.header).stem().string() + "-" + part.name + ".so";
  const fs::path cache = code_cache_folder();
  if (void* cached = cache.empty() ? nullptr : entry_of(cache / name, part)) return cached;

  const BuildFolder folder;
  for (const auto files : {kernel_sources(), user_build_sources()}) {
    for (const EmbeddedFile& file : files) folder.put(file.path, file.text);
  }
  folder.put(filter.header, filter.text);
  const fs::path library = folder.path() / name;
  const fs::path log = folder.path() / "log";
  Words command = compiler_command();
  command.insert(command.end(), part.flags.begin(), part.flags.end());
  command.insert(command.end(),
                 {"-std=c++20", "-ffp-contract=off", "-Werror=return-type", "-fdiagnostics-color=never",
                  "-shared", "-fPIC", "-fvisibility=hidden", "-pipe", "-I", folder.path().string(),
                  "-DFILTER=" + filter.type, "-DHEADER=\"" + filter.header + "\"", "-o", library.string(),
                  "-x", "c++", (folder.path() / part.source).string()});
  if (!run_compiler(std::move(command), log, stop))
    throw UserFilterError(mistakes_in_log(filter, read_file(log)));

  try {
    if (!cache.empty()) {
      write_file(cache / name, read_file(library));
      trim(cache);
      if (void* entry = entry_of(cache / name, part)) return entry;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a cache that is full only costs time.
  }
  if (void* entry = entry_of(library, part)) return entry;
  const char* cause = ::dlerror();
  throw Error(std::string("it compiled, but cannot be loaded: ") +
              (cause != nullptr ? cause : "no entry point"));
}

}  // namespace

uint64_t host_build_hash() {
  Hasher hasher;
  for (const auto files : {kernel_sources(), user_build_sources()}) {
    for (const EmbeddedFile& file : files) hasher.add(file.text);
  }
  return hasher.add(joined(compiler_command())).add(joined(loops_part().flags)).add(FUSELAB_VERSION).value();
}

UserCode compile_user_code(const UserFilter& filter, const std::stop_token& stop) {
  std::stop_source loops_unwanted;
  const std::stop_callback pass_on(stop, [&] { loops_unwanted.request_stop(); });
  auto loops =
      std::async(std::launch::async, [&] { return build(filter, loops_part(), loops_unwanted.get_token()); });
  UserCode code;
  try {
    reinterpret_cast<DescribeUserCode*>(build(filter, description_part(), stop))(code, nth_word);
  } catch (...) {
    loops_unwanted.request_stop();
    throw;
  }
  code.routine = reinterpret_cast<const cpu::StageRoutine* (*)()>(loops.get())();
  return code;
}

int wait_for_child(int process, const std::stop_token& stop) {
  int status = 0;
  while (::waitpid(process, &status, WNOHANG) == 0) {
    if (stop.stop_requested()) {
      if (::kill(-process, SIGKILL) != 0) ::kill(process, SIGKILL);  // With its group, if it leads one.
      ::waitpid(process, &status, 0);
      throw Cancelled();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return status;
}

}  // namespace fuselab
