#include "cases/tables/archive.h"

#include <zip.h>

#include "base/error.h"
#include "base/text.h"
#include "cases/tables/table.h"

namespace opvet {

Archive::Archive(const std::filesystem::path& file) : file_(file.string()) {
  int code = 0;
  zip_t* opened = zip_open(file.c_str(), ZIP_RDONLY, &code);
  if (opened == nullptr) {
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    throw Error("{}: cannot be opened: {}", file_, cause);
  }
  archive_.reset(opened, zip_discard);
}

std::vector<std::string> Archive::members() const {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

std::string Archive::read(const std::string& member) {
  zip_stat_t status;
  if (zip_stat(archive_.get(), member.c_str(), 0, &status) != 0)
    throw Error("{}: it holds no {}", file_, member);
  if (status.size > kMaxCaseFileBytes - expanded_) {
    throw Error("{}: it expands past the limit of {}", file_, byte_size_text(kMaxCaseFileBytes));
  }
  expanded_ += status.size;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
      zip_fopen_index(archive_.get(), status.index, 0), zip_fclose);
  if (!stream) throw Error("{}: cannot read {}: {}", file_, member, zip_strerror(archive_.get()));
  std::string content(status.size, '\0');
  // Reading past the end has libzip verify the checksum, and shows a size that was understated.
  char beyond = 0;
  if (zip_fread(stream.get(), content.data(), content.size()) != static_cast<zip_int64_t>(content.size()) ||
      zip_fread(stream.get(), &beyond, 1) != 0) {
    throw Error("{}: {} is damaged", file_, member);
  }
  return content;
}

}  // namespace opvet
