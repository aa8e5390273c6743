// Reads EXIF in either byte order, and writes it anew, so that no offset of a damaged block is passed on.
#include "io/exif.hpp"

#include <algorithm>
#include <array>

#include "io/samples.hpp"

namespace fuselab {
namespace {

enum Tag : uint16_t {
  orientation_tag = 0x0112,
  photo_directory = 0x8769,
  gps_directory = 0x8825,
  maker_note = 0x927C,
  colour_space = 0xA001,
  pixel_width = 0xA002,
  pixel_height = 0xA003,
  interoperability_directory = 0xA005,
};

// Description, make, model, resolution and its unit, software, time, artist, computer, rating, copyright, and
// the title, comment, author, keywords and subject of Windows.
constexpr auto kept_main_tags =
    std::to_array<uint16_t>({0x010E, 0x010F, 0x0110, 0x011A, 0x011B, 0x0128, 0x0131, 0x0132, 0x013B, 0x013C,
                             0x4746, 0x8298, 0x9C9B, 0x9C9C, 0x9C9D, 0x9C9E, 0x9C9F});

constexpr uint16_t short_type = 3, long_type = 4;

// Such a block fits one JPEG marker.
constexpr size_t most_block_bytes = 64000;

struct TypeSize {
  size_t part_bytes, parts;  // A fraction has two parts.

  [[nodiscard]] size_t bytes() const { return part_bytes * parts; }
};

TypeSize size_of(uint16_t type) {
  switch (type) {
    case 1:
    case 2:
    case 6:
    case 7: return {1, 1};
    case 3:
    case 8: return {2, 1};
    case 4:
    case 9:
    case 11:
    case 13: return {4, 1};
    case 5:
    case 10: return {4, 2};
    case 12:
    case 16:
    case 17:
    case 18: return {8, 1};
    default: return {0, 0};
  }
}

void append_integer(std::string& bytes, uint64_t value, size_t length) { bytes += as_text(&value, length); }

ExifValue integer_value(uint16_t type, uint64_t number) {
  ExifValue value{type, ""};
  append_integer(value.bytes, number, size_of(type).bytes());
  return value;
}

// Removes the tag. Gives 0 if it is absent.
uint64_t take_integer(ExifDirectory& directory, uint16_t tag) {
  const auto found = directory.extract(tag);
  if (found.empty()) return 0;
  return read_integer(found.mapped().bytes, 0, size_of(found.mapped().type).part_bytes, std::endian::little);
}

// Most makers' notes hold offsets into the file, and mean nothing once they are moved. These count from their
// own start.
bool can_be_moved(std::string_view note) {
  return std::ranges::any_of(std::array{"Apple iOS", "FUJIFILM", "Nikon", "OLYMPUS", "OM SYSTEM"},
                             [&](const char* maker) { return note.starts_with(maker); });
}

class DirectoryReader {
 public:
  explicit DirectoryReader(const InputFile& file)
      : file_(file),
        order_(file.bytes_at(0, 2) == "MM" ? std::endian::big : std::endian::little),
        word_(read_integer(file, 2, 2, order_) == 43 ? 8 : 4) {}

  [[nodiscard]] uint64_t first_offset() const { return read_integer(file_, word_, word_, order_); }

  ExifDirectory read(uint64_t offset, bool (*is_wanted)(uint16_t tag)) {
    constexpr uint64_t most_entries = 1000;
    const size_t count_bytes = word_ == 8 ? 8 : 2;
    const size_t entry_bytes = 4 + 2 * word_;
    ExifDirectory directory;
    if (offset == 0 || file_.bytes_at(offset, count_bytes).size() < count_bytes) return directory;
    const uint64_t count = std::min(read_integer(file_, offset, count_bytes, order_), most_entries);
    const std::string entries = file_.bytes_at(offset + count_bytes, count * entry_bytes);
    for (size_t at = 0; at + 4 + word_ < entries.size(); at += entry_bytes) {
      const std::string_view entry = std::string_view(entries).substr(at, entry_bytes);
      const auto tag = static_cast<uint16_t>(read_integer(entry, 0, 2, order_));
      if (!is_wanted(tag)) continue;
      if (std::optional<ExifValue> value = read_value(entry)) directory.emplace(tag, std::move(*value));
    }
    return directory;
  }

 private:
  std::optional<ExifValue> read_value(std::string_view entry) {
    const auto type = static_cast<uint16_t>(read_integer(entry, 2, 2, order_));
    const TypeSize size = size_of(type);
    const size_t length =
        std::min<uint64_t>(read_integer(entry, 4, word_, order_), UINT32_MAX) * size.bytes();
    const std::string_view field = entry.substr(4 + word_);
    ExifValue value{type, ""};
    if (length <= word_) {
      value.bytes = field.substr(0, length);
    } else if (field.size() == word_ && length <= bytes_left_) {
      value.bytes = file_.bytes_at(read_integer(field, 0, word_, order_), length);
      bytes_left_ -= value.bytes.size();
    }
    if (length == 0 || value.bytes.size() < length) return std::nullopt;
    if (order_ == std::endian::big) swap_bytes(value.bytes.data(), length / size.part_bytes, size.part_bytes);
    return value;
  }

  const InputFile& file_;
  std::endian order_;
  size_t word_;                          // The bytes of an offset.
  size_t bytes_left_ = size_t{1} << 20;  // Tags may share one value, which must not multiply a small file.
};

bool is_main_tag(uint16_t tag) {
  return tag == orientation_tag || tag == photo_directory || tag == gps_directory ||
         std::ranges::count(kept_main_tags, tag) > 0;
}

bool is_no_pointer(uint16_t tag) {
  return tag != interoperability_directory && tag != photo_directory && tag != gps_directory;
}

// Drops the longest values until the rest fits.
void shorten(Exif& exif) {
  constexpr size_t entry_and_padding = 13;
  std::multimap<size_t, std::pair<ExifDirectory*, uint16_t>, std::greater<>> by_length;
  size_t total = 0;
  for (ExifDirectory* directory : {&exif.main, &exif.photo, &exif.gps}) {
    for (const auto& [tag, value] : *directory) {
      total += by_length.emplace(value.bytes.size() + entry_and_padding, std::pair(directory, tag))->first;
    }
  }
  for (auto longest = by_length.begin(); total > most_block_bytes; ++longest) {
    longest->second.first->erase(longest->second.second);
    total -= longest->first;
  }
}

}  // namespace

Exif read_exif(const InputFile& tiff) {
  Exif exif;
  const std::string start = tiff.bytes_at(0, 16);
  if (start.size() < 16 || !(start.starts_with("II") || start.starts_with("MM"))) return exif;
  DirectoryReader reader(tiff);
  exif.main = reader.read(reader.first_offset(), is_main_tag);
  const uint64_t orientation = take_integer(exif.main, orientation_tag);
  exif.orientation = orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
  exif.photo = reader.read(take_integer(exif.main, photo_directory), is_no_pointer);
  exif.gps = reader.read(take_integer(exif.main, gps_directory), is_no_pointer);
  if (const auto note = exif.photo.find(maker_note); note != exif.photo.end()) {
    if (!can_be_moved(note->second.bytes)) exif.photo.erase(note);
  }
  shorten(exif);
  return exif;
}

Exif parse_exif(std::string_view block) {
  if (block.starts_with(exif_label)) block.remove_prefix(exif_label.size());
  return read_exif(InputFile(InputFile::Bytes{block}));
}

std::string format_directory(const ExifDirectory& directory, uint64_t start, bool big_tiff) {
  const size_t word = big_tiff ? 8 : 4;
  std::string entries;
  std::string values;
  append_integer(entries, directory.size(), big_tiff ? 8 : 2);
  const uint64_t values_start = start + entries.size() + directory.size() * (4 + 2 * word) + word;
  for (const auto& [tag, value] : directory) {
    append_integer(entries, tag, 2);
    append_integer(entries, value.type, 2);
    append_integer(entries, value.bytes.size() / std::max<size_t>(size_of(value.type).bytes(), 1), word);
    if (value.bytes.size() <= word) {
      entries.append(value.bytes).append(word - value.bytes.size(), '\0');
    } else {
      append_integer(entries, values_start + values.size(), word);
      values.append(value.bytes).append(value.bytes.size() % 2, '\0');
    }
  }
  append_integer(entries, 0, word);  // No directory follows.
  return entries + values;
}

std::string format_exif(const Exif& exif) {
  if (exif.empty() && exif.orientation == 1) return "";
  constexpr std::string_view header("II*\0\x08\0\0\0", 8);
  ExifDirectory main = exif.main;
  main[orientation_tag] = integer_value(short_type, exif.orientation);
  // The other directories follow the main one, whose length does not depend on where they are.
  if (!exif.photo.empty()) main[photo_directory] = integer_value(long_type, 0);
  if (!exif.gps.empty()) main[gps_directory] = integer_value(long_type, 0);
  const size_t start = header.size() + format_directory(main, 0, false).size();
  std::string others;
  for (const auto& [tag, directory] : {std::pair(photo_directory, &exif.photo), {gps_directory, &exif.gps}}) {
    if (directory->empty()) continue;
    main[tag] = integer_value(long_type, start + others.size());
    others += format_directory(*directory, start + others.size(), false);
  }
  return std::string(header) + format_directory(main, header.size(), false) + others;
}

std::string exif_for_output(std::string_view block, Size size) {
  Exif exif = parse_exif(block);
  exif.orientation = 1;
  if (!exif.photo.empty()) {
    exif.photo[pixel_width] = integer_value(long_type, size.width);
    exif.photo[pixel_height] = integer_value(long_type, size.height);
    exif.photo[colour_space] = integer_value(short_type, 1);  // sRGB
  }
  return format_exif(exif);
}

}  // namespace fuselab
