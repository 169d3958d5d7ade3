// The toolkit's bank of tuned tilings. Here it is empty, so an operator works out its tiling itself.
// Repositories carry the declarations, and only the names and parameters need to agree with those.

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <string>

#include "opvet/context.h"
#include "opvet/warning_mark.h"

namespace tuningtiling {

class TuningTilingDef;

// What is registered only serves to read the bank's entries.
class TuningTilingClassFactory {
 public:
  static void RegisterTilingData(const ge::AscendString& type, std::shared_ptr<TuningTilingDef> (*make)());
};
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString& /*type*/,
                                                  std::shared_ptr<TuningTilingDef> (* /*make*/)()) {}

using MakeKey = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using WriteKey = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using ReadKey = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define OPVET_KEY_REGISTRY(Name)                                    \
  class Name {                                                      \
   public:                                                          \
    Name(const ge::AscendString&, const MakeKey&);                  \
    Name(const ge::AscendString&, const WriteKey&, const ReadKey&); \
  };                                                                \
  Name::Name(const ge::AscendString&, const MakeKey&) {}            \
  Name::Name(const ge::AscendString&, const WriteKey&, const ReadKey&) {}
// NOLINTEND(bugprone-macro-parentheses)
OPVET_KEY_REGISTRY(OpBankKeyFuncRegistry)
OPVET_KEY_REGISTRY(OpBankKeyFuncRegistryV2)
#undef OPVET_KEY_REGISTRY

}  // namespace tuningtiling

namespace RuntimeKb {

uint32_t QueryBank(const void* /*key*/, size_t /*key_bytes*/, const std::string& /*type*/,
                   const std::string& /*soc*/, uint32_t /*cores*/,
                   std::shared_ptr<tuningtiling::TuningTilingDef>& /*tiling*/) {
  constexpr uint32_t kNoSuchKey = 1;
  return kNoSuchKey;
}

}  // namespace RuntimeKb

namespace optiling {

// These tell the toolkit's own tiling about the chip. That tiling is not here: a call of it is a skip.
bool TilingPrepareForOpCache(gert::TilingContext* /*context*/) { return true; }
bool TilingPrepareForOpCache(gert::TilingParseContext* /*context*/) { return true; }

struct WeightQuantBatchMatmulCacheTilingParas;
struct WeightQuantBatchMatmulCacheTilingData;
// Its callers work out a tiling of their own when it has none.
bool GenWqbmmTiling(const std::string& /*type*/, const WeightQuantBatchMatmulCacheTilingParas& /*problem*/,
                    WeightQuantBatchMatmulCacheTilingData& /*tiling*/) {
  fmt::print("{}the toolkit's GenWqbmmTiling has no tiling here, so a device may run another one\n",
             opvet::op::kWarningMark);
  return false;
}

}  // namespace optiling
