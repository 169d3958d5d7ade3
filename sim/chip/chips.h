#pragma once

// The chips that are simulated, and the parts that are sold of each. The figures are those of the vendor's
// platform files.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opvet::sim {

enum class Soc : std::uint8_t { ascend910b, ascend950 };

// What all parts of one chip have in common.
struct ChipModel {
  Soc soc;
  std::string_view name;
  int architecture;  // __NPU_ARCH__
  std::string_view source_folder;
  std::uint32_t default_vector_cores;
  std::uint32_t ub_bytes;
  std::uint32_t l1_bytes;
  std::uint32_t l0a_bytes;
  std::uint32_t l0b_bytes;
  std::uint32_t l0c_bytes;
  std::uint32_t bias_bytes;
  std::uint32_t fixpipe_bytes;
  std::uint32_t kept_from_tiling;  // What PlatformAscendC::GetCoreMemSize takes off UB and L1.
  std::uint32_t allocation_slack;  // What aclrtMalloc adds, after rounding a size up to 32 bytes.
  bool queues_use_mutexes;         // One for each buffer, in place of events.
  bool orders_vector_calls;        // Whether one vector call waits for another without a barrier.
};

inline constexpr ChipModel kChipModels[] = {
    {Soc::ascend910b, "Ascend910B", 2201, "arch22", 40, 196608, 524288, 65536, 65536, 131072, 1024, 2048, 256,
     32, false, false},
    {Soc::ascend950, "Ascend950", 3510, "arch35", 64, 253952, 524288, 65536, 65536, 262144, 4096, 4096, 0, 0,
     true, true},
};

constexpr const ChipModel& model_of(Soc soc) { return kChipModels[static_cast<std::size_t>(soc)]; }

// One part, or what the command line makes of it.
struct Chip {
  Soc soc = Soc::ascend910b;
  std::uint32_t vector_cores = model_of(soc).default_vector_cores;
  std::uint32_t ub_bytes = model_of(soc).ub_bytes;

  constexpr const ChipModel& model() const { return model_of(soc); }
  // Every part has one for each two vector cores.
  constexpr std::uint32_t cube_cores() const { return (vector_cores + 1) / 2; }
};

constexpr Chip default_chip(Soc soc) { return {soc}; }

struct Part {
  std::string_view name;  // In lower case, without "ascend". A last '*' stands for a variant's letters.
  Chip chip;
};

// Ascend910_93 is Ascend910B's architecture, and Ascend910_95 the former name of Ascend950.
inline constexpr Part kParts[] = {
    {"910b", {Soc::ascend910b}},         {"910b1", {Soc::ascend910b, 48}},
    {"910b2*", {Soc::ascend910b, 48}},   {"910b3", {Soc::ascend910b, 40}},
    {"910b4*", {Soc::ascend910b, 40}},   {"910_93", {Soc::ascend910b}},
    {"910_936*", {Soc::ascend910b, 40}}, {"910_937*", {Soc::ascend910b, 40}},
    {"910_938*", {Soc::ascend910b, 48}}, {"910_939*", {Soc::ascend910b, 48}},
    {"950", {Soc::ascend950}},           {"950pr", {Soc::ascend950}},
    {"950dt", {Soc::ascend950}},         {"910_95", {Soc::ascend950}},
    {"910_950x", {Soc::ascend950, 16}},  {"910_950y", {Soc::ascend950, 16}},
    {"910_950z", {Soc::ascend950, 8}},   {"910_957*", {Soc::ascend950, 56}},
    {"910_958*", {Soc::ascend950, 64}},  {"910_959*", {Soc::ascend950, 72}},
    {"910_95a*", {Soc::ascend950, 72}},
};

// Takes a name in any letter case, as `--soc`, AddConfig and TTK's tables spell them.
inline std::optional<Chip> find_part(std::string_view spelt) {
  std::string name;
  for (const char letter : spelt) {
    if (letter != ' ')
      name += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  if (name.starts_with("ascend")) name.erase(0, 6);
  if (name.starts_with("950pr_") || name.starts_with("950dt_")) name.replace(0, 5, "910");
  for (const Part& part : kParts) {
    const std::string_view stem = part.name.substr(0, part.name.find('*'));
    if (stem == part.name ? name == stem : name.starts_with(stem)) return part.chip;
  }
  return std::nullopt;
}

inline const ChipModel* find_chip(std::string_view name) {
  const std::optional<Chip> part = find_part(name);
  return part ? &part->model() : nullptr;
}

// The chip that a source or test folder such as "arch35" is for.
constexpr const ChipModel* chip_of_folder(std::string_view folder) {
  for (const ChipModel& model : kChipModels) {
    if (folder == model.source_folder) return &model;
  }
  return nullptr;
}

constexpr const ChipModel& chip_of_architecture(int architecture) {
  return *std::find_if(std::begin(kChipModels), std::end(kChipModels) - 1,
                       [&](const ChipModel& model) { return model.architecture == architecture; });
}

}  // namespace opvet::sim
