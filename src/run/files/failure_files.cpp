#include "run/files/failure_files.h"

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "record/prints.h"
#include "tensor/tensor_file.h"

namespace opvet {
namespace {

constexpr std::size_t kBytesPerCase = std::size_t{64} << 20;
constexpr std::size_t kBytesPerRun = std::size_t{256} << 20;
// What a file costs on disk, however little it holds.
constexpr std::size_t kBytesPerFile = 4096;

}  // namespace

void FailureFiles::save(const Tensors& inputs, const Tensors& outputs,
                        const std::optional<Expected>& expected, Record& record) {
  std::vector<NamedTensor> files;
  std::size_t bytes = 0;
  const auto add = [&](std::string_view role, std::size_t index, const Tensor& tensor) {
    if (!tensor.present()) return;
    files.push_back({fmt::format("{}_{}.npy", role, index), tensor});
    bytes += tensor.dense_bytes() + kBytesPerFile;
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) add("input", i, inputs[i]);
  for (std::size_t i = 0; i < outputs.size(); ++i) add("output", i, outputs[i]);
  for (std::size_t i = 0; expected && i < expected->outputs.size(); ++i)
    add("reference", i, expected->outputs[i].values);
  const auto printed = record.details.find(kPrintedDetail);
  const bool has_prints = printed != record.details.end();
  if (files.empty() && !has_prints) return;
  if (has_prints) bytes += printed->second.size() + kBytesPerFile;

  if (bytes > kBytesPerCase || spent_.fetch_add(bytes) + bytes > kBytesPerRun) {
    record.details["tensors_not_saved"] =
        fmt::format("over the budget of {} a case and {} a run", byte_size_text(kBytesPerCase),
                    byte_size_text(kBytesPerRun));
    return;
  }
  // The same name may come from several files and variants, and from results that are kept.
  const std::string name =
      fmt::format("{}-{}", safe_file_name(record.case_name), content_hash(record.id).substr(0, 6));
  std::filesystem::path folder = folder_ / name;
  std::error_code unreadable;
  for (int number = 2; exists(folder, unreadable); ++number)
    folder = folder_ / fmt::format("{}-{}", name, number);
  try {
    for (const NamedTensor& file : files) write_tensor_file(folder / file.name, file.tensor);
    record.details["tensors"] = folder.string();
    if (!has_prints) return;
    write_file(folder / kPrintedFile, printed->second);
    record.details["prints"] = (folder / kPrintedFile).string();
  } catch (const Error& error) {
    record.details["tensors_not_saved"] = error.what();
  }
}

}  // namespace opvet
