#include "opvet/platform.h"

#include "node.h"

namespace fe {
namespace {

using Section = std::map<std::string, std::string>;

bool is_950(const PlatFormInfos& chip) { return chip.architecture == NpuArch::DAV_3510; }

std::string size_text(const PlatFormInfos& chip, LocalMemType memory) {
  uint64_t size = 0;
  chip.GetLocalMemSize(memory, size);
  return std::to_string(size);
}

std::map<std::string, Section> description_of(const PlatFormInfos& chip) {
  const std::string series = is_950(chip) ? "Ascend950" : "Ascend910B";
  const std::string cube_cores = std::to_string(chip.GetCoreNumByType("AiCore"));
  return {{"version",
           {{"Short_SoC_version", series},
            {"SoC_version", series + (is_950(chip) ? "PR_9599" : "3")},
            {"NpuArch", std::to_string(static_cast<uint32_t>(chip.architecture))}}},
          {"SoCInfo",
           {{"ai_core_cnt", cube_cores},
            {"cube_core_cnt", cube_cores},
            {"vector_core_cnt", std::to_string(chip.vector_cores)},
            {"cube_vector_combine", "split"},
            {"l2_size", size_text(chip, LocalMemType::L2)}}},
          {"AICoreSpec",
           {{"ub_size", size_text(chip, LocalMemType::UB)},
            {"l1_size", size_text(chip, LocalMemType::L1)},
            {"l0_a_size", size_text(chip, LocalMemType::L0_A)},
            {"l0_b_size", size_text(chip, LocalMemType::L0_B)},
            {"l0_c_size", size_text(chip, LocalMemType::L0_C)},
            {"ubblock_size", "32"}}},
          {"AICoreintrinsicDtypeMap",
           {{"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
            {"Intrinsic_data_move_l12bt", is_950(chip) ? "f32,s32,f16,bf16" : "f32,s32,f16"},
            {"Intrinsic_mmad", "s32s8s8,f32f16f16,f32f32f32"}}}};
}

}  // namespace

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
  return type == "VectorCore" || type == "MIX_VECTOR_CORE" ? vector_cores : (vector_cores + 1) / 2;
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
  // Only the UB is simulated. The rest are for tilings that weigh them.
  constexpr uint64_t kKiB[][2] = {
      {64, 64}, {64, 64}, {128, 256}, {512, 512}, {192 << 10, 128 << 10}, {0, 0}, {64 << 20, 64 << 20},
      {2, 4},   {1, 4},   {0, 0}};
  size =
      memory == LocalMemType::UB ? ub_bytes : kKiB[static_cast<size_t>(memory)][is_950(*this) ? 1 : 0] << 10;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, Section& entries) const {
  entries = description_of(*this)[section];
  return !entries.empty();
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key,
                                   std::string& value) const {
  const Section entries = description_of(*this)[section];
  if (entries.contains(key)) value = entries.at(key);
  return entries.contains(key);
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) {
  const PlatFormInfos& chip = opvet::op::ambient().platform;
  chip.GetPlatformRes("version", "Short_SoC_version", info.str_info.short_soc_version);
  chip.GetPlatformRes("version", "SoC_version", optional.soc_version);
  info.soc_info = {chip.GetCoreNumByType("AiCore"), chip.vector_cores, 0};
  chip.GetLocalMemSize(LocalMemType::L2, info.soc_info.l2_size);
  info.ai_core_spec = {chip.ub_bytes};
  return ge::GRAPH_SUCCESS;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatFormInfos& info,
                                                               OptionalInfos& /*optional*/) {
  info = opvet::op::ambient().platform;
  return ge::GRAPH_SUCCESS;
}

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) {
  if (cube_cores == 0 || cube_cores > vector_cores) return slices;
  const uint32_t ratio = vector_cores / cube_cores;
  return (slices + ratio - 1) / ratio;
}

uint64_t PlatformAscendC::memory_bytes(CoreMemType memory) const {
  // Ascend910B keeps the end of both memories for messages between its cores.
  constexpr uint64_t kMessageBytes = 256;
  uint64_t size = 0;
  info_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), size);
  if ((memory == CoreMemType::UB || memory == CoreMemType::L1) && GetSocVersion() == SocVersion::ASCEND910B)
    size -= kMessageBytes;
  return memory == CoreMemType::UB ? size - reserved_ : size;
}

SocVersion PlatformAscendC::GetSocVersion() const {
  return GetCurNpuArch() == NpuArch::DAV_3510 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*soc*/) {
  static PlatformAscendC platform(&opvet::op::ambient().platform);
  return &platform;
}

}  // namespace platform_ascendc
