#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/run_flags.h"
#include "report/ttk_csv.h"

namespace opvet {

// TTK's flags for one of its modes, as settings of ours.
class TtkFlags {
 public:
  explicit TtkFlags(std::string mode);

  void declare(Flags& flags);
  std::vector<std::string> translate(const Flags& flags, const std::vector<std::string>& arguments) const;
  // After parsing. Throws Error for what needs hardware or software that is not here.
  void finish(const Flags& flags);

  RunFlags shared;
  std::string input;
  TtkCsv csv;  // Its file is empty when no flag named one.

 private:
  void declare_selection(Flags& flags);
  void declare_execution(Flags& flags);
  void declare_devices(Flags& flags);
  void declare_chip(Flags& flags);
  void declare_without_effect(Flags& flags);
  void choose_devices();
  void choose_variants();
  void limit_cores();
  bool runs_kernels() const { return csv.mode == "kernel" || csv.mode == "geir"; }
  // Once the devices are chosen.
  bool simulated() const { return runs_kernels() && shared.settings.devices.empty(); }

  std::string backend_;
  int device_count_ = 0;
  std::string device_list_;
  std::string core_limit_;
  std::map<std::string, bool> builds_;  // By TTK's names: dyn, cst, bin, eager.
  bool cpu_ = false;
  bool sim_report_ = false;
  std::string sim_output_;
  std::map<std::string, bool> needs_npu_;
  bool accepted_ = false;
};

}  // namespace opvet
