#include "opvet/platform.h"

#include "../chip/chips.h"
#include "node.h"

namespace fe {
namespace {

using Section = std::map<std::string, std::string>;

const opvet::sim::ChipModel& model_of(const PlatFormInfos& chip) {
  return opvet::sim::chip_of_architecture(static_cast<int>(chip.architecture));
}

bool is_950(const PlatFormInfos& chip) { return chip.architecture == NpuArch::DAV_3510; }

std::string size_text(const PlatFormInfos& chip, LocalMemType memory) {
  uint64_t size = 0;
  chip.GetLocalMemSize(memory, size);
  return std::to_string(size);
}

std::map<std::string, Section> description_of(const PlatFormInfos& chip) {
  const std::string series(model_of(chip).name);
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
  const opvet::sim::ChipModel& model = model_of(*this);
  // In the order of LocalMemType. L2 and HBM differ between parts, and are only for tilings that weigh them.
  const uint64_t sizes[] = {model.l0a_bytes,
                            model.l0b_bytes,
                            model.l0c_bytes,
                            model.l1_bytes,
                            (is_950(*this) ? 128U : 192U) << 20U,
                            ub_bytes,
                            uint64_t{64} << 30U,
                            model.fixpipe_bytes,
                            model.bias_bytes,
                            0};
  size = sizes[static_cast<size_t>(memory)];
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
  uint64_t size = 0;
  info_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), size);
  if (memory == CoreMemType::UB || memory == CoreMemType::L1) size -= fe::model_of(*info_).kept_from_tiling;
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
