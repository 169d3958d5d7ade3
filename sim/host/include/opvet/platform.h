#pragma once

// What tiling is told about the chip.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_1002 = 1002,
  DAV_1003 = 1003,
  DAV_1004 = 1004,
  DAV_1999 = 1999,
  DAV_2002 = 2002,
  DAV_2003 = 2003,
  DAV_2004 = 2004,
  DAV_2102 = 2102,
  DAV_2103 = 2103,
  DAV_2104 = 2104,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3004 = 3004,
  DAV_3102 = 3102,
  DAV_3103 = 3103,
  DAV_3113 = 3113,
  DAV_3505 = 3505,
  DAV_3510 = 3510,
  DAV_3801 = 3801,
  DAV_5102 = 5102,
  DAV_RESV = 0xFFFF,
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

class PlatFormInfos {
 public:
  uint32_t GetCoreNum() const { return vector_cores; }
  uint32_t GetCoreNumByType(const std::string& type) const;
  void GetLocalMemSize(LocalMemType memory, uint64_t& size) const;
  // An entry of the chip's description file, by its section and key; false when there is none.
  bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
  bool GetPlatformRes(const std::string& section, std::map<std::string, std::string>& entries) const;
  template <class... Arguments>
  bool GetPlatformResWithLock(Arguments&&... arguments) const {
    return GetPlatformRes(arguments...);
  }

  NpuArch architecture = NpuArch::DAV_2201;
  uint32_t vector_cores = 0;
  uint64_t ub_bytes = 0;
};

struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
  struct {
    uint32_t ai_core_cnt;
    uint32_t vector_core_cnt;
    uint64_t l2_size;
  } soc_info;
  struct {
    uint64_t ub_size;
  } ai_core_spec;
};
struct OptionalInfo {
  std::string soc_version;
};
struct OptionalInfos {};

class PlatformInfoManager {
 public:
  static PlatformInfoManager& Instance();
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional);
  uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& info, OptionalInfos& optional);
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_55,
  AS31XM1,
  ASCEND031,
  ASCEND035,
  ASCEND310,
  ASCEND610,
  ASCEND610Lite,
  ASCEND910_93,
  BS9SX1A,
  BS9SX2A,
  HI3796CV300CS,
  HI3796CV300ES,
  MC61AM21A,
  MC62,
  MC62CM12A = MC62,
  SD3403,
  KIRINX90,
  KIRIN9030,
  MC32DM11A,
  ASCEND350,
  RESERVED_VERSION = 99999,
};

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* info) : info_(info) {}

  // Both chips have separate vector and cube cores, and count the former.
  uint32_t GetCoreNum() const { return info_->vector_cores; }
  uint32_t GetCoreNumAiv() const { return info_->vector_cores; }
  uint32_t GetCoreNumAic() const { return info_->GetCoreNumByType("AiCore"); }
  uint32_t GetCoreNumVector() const { return 0; }
  static uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores);
  static constexpr auto CalcTschNumBlocks = CalcTschBlockDim;
  void GetCoreMemSize(CoreMemType memory, uint64_t& size) const { size = memory_bytes(memory); }
  // Bytes a cycle. These are estimates, for tilings that weigh L2 against HBM.
  void GetCoreMemBw(CoreMemType memory, uint64_t& rate) const {
    rate = memory == CoreMemType::L2 ? 110 : memory == CoreMemType::HBM ? 32 : 0;
  }
  uint64_t memory_bytes(CoreMemType memory) const;
  void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192U << static_cast<int>(size); }
  uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20U; }
  uint32_t GetVecRegLen() const { return 256; }
  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const { return info_->architecture; }

 private:
  fe::PlatFormInfos* info_;
  uint32_t reserved_ = 0;
};

class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc
