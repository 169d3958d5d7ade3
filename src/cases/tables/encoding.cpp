#include "cases/tables/encoding.h"

#include <iconv.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opvet {

std::string decode_text(std::string bytes, const std::string& encoding, std::string_view name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string source = encoding.empty() ? "UTF-8" : encoding;
  if (bytes.starts_with(kByteOrderMark) && !to_lower(source).starts_with("utf-8") &&
      to_lower(source) != "utf8")
    throw Error("{}: its first bytes mark it as UTF-8, not {}; leave out --encoding", name, source);
  iconv_t converter = iconv_open("UTF-8", source.c_str());
  if (converter == reinterpret_cast<iconv_t>(-1))
    throw Error("--encoding {} is not a known encoding", encoding);
  std::string text(bytes.size() * (encoding.empty() ? 1 : 3), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  const auto end = std::find(text.begin(), text.end(), '\0');
  if (unread > 0 || end != text.end()) {
    throw Error(
        "{}:{}: this is not {} text; name its encoding with --encoding, such as gb18030, cp1252 or utf-16",
        name, 1 + std::count(text.begin(), end, '\n'), source);
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) plain += text[at] == '\r' ? '\n' : text[at];
  }
  return plain;
}

std::string read_case_text(const std::filesystem::path& file, const std::string& encoding) {
  return decode_text(read_file(file), encoding, file.string());
}

}  // namespace opvet
