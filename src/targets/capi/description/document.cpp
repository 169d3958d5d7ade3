#include "targets/capi/description/document.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "cases/tables/encoding.h"

namespace opvet::capi {
namespace {

constexpr std::size_t kMaxBytes = std::size_t{4} << 20;
// YAML's aliases can repeat a node without end.
constexpr std::size_t kMaxNodes = 200'000;
constexpr int kMaxDepth = 16;

struct Converter {
  Node convert(const YAML::Node& from, int line, int depth) {
    Node node{.place = fmt::format("{}:{}", file, line + 1)};
    if (++nodes > kMaxNodes || depth > kMaxDepth) {
      throw Error("{}: a description may have {} entries, {} deep", node.place, kMaxNodes, kMaxDepth);
    }
    if (from.IsScalar()) {
      node.form = Node::Form::text;
      node.scalar = trim(from.Scalar());
      node.quoted = from.Tag() == "!";
    } else if (from.IsSequence()) {
      node.form = Node::Form::list;
      for (const YAML::Node& item : from) node.children.push_back(convert(item, item.Mark().line, depth + 1));
    } else if (from.IsMap()) {
      node.form = Node::Form::map;
      std::set<std::string> keys;
      for (const auto& entry : from) {
        Node& child = node.children.emplace_back(convert(entry.second, entry.first.Mark().line, depth + 1));
        child.key = entry.first.Scalar();
        if (!keys.insert(child.key).second) throw Error("{}: '{}' is given twice", child.place, child.key);
      }
    }
    return node;
  }

  std::string file;
  std::size_t nodes = 0;
};

// Of a file that is not YAML, though it looks so.
const char* likely_cause(const std::string& text) {
  if (text.find("\n\t") != std::string::npos) return "; indent with spaces, not tabs";
  if (text.find("\u00a0") != std::string::npos) return "; replace its no-break spaces by plain ones";
  return text.starts_with("```") ? "; remove the lines of backticks" : "";
}

}  // namespace

const std::string& Node::text() const {
  if (form == Form::empty) throw Error("{}: '{}' has no value", place, key);
  if (form != Form::text)
    throw Error("{}: expected one value here; quote a text that has ': ' or starts with a bracket", place);
  return scalar;
}

std::vector<Node> Node::list() const {
  if (form == Form::map) throw Error("{}: '{}' takes a list", place, key);
  return form == Form::text ? std::vector<Node>{*this} : children;
}

const std::vector<Node>& Node::entries() const {
  if (form == Form::text || form == Form::list) throw Error("{}: expected `name: value` entries here", place);
  return children;
}

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  const auto found = std::ranges::find(entries(), name, &Node::key);
  return found == children.end() ? absent : *found;
}

void Node::allow_keys(std::initializer_list<std::string_view> known) const {
  for (const Node& entry : entries()) {
    if (std::ranges::count(known, entry.key) > 0) continue;
    throw Error("{}: unknown key '{}'{}", entry.place, entry.key,
                suggestion(entry.key, std::vector<std::string>(known.begin(), known.end())));
  }
}

Node read_document(const std::filesystem::path& file) {
  std::error_code unreadable;
  if (const auto size = std::filesystem::file_size(file, unreadable); !unreadable && size > kMaxBytes) {
    throw Error("{}: a description may have at most {}", file.string(), byte_size_text(kMaxBytes));
  }
  const std::string text = with_plain_line_ends(read_file(file));
  try {
    return Converter{file.string()}.convert(YAML::Load(text), 0, 0);
  } catch (const YAML::Exception& error) {
    throw Error("{}:{}: not valid YAML: {}{}", file.string(), error.mark.line + 1, error.msg,
                likely_cause(text));
  }
}

}  // namespace opvet::capi
