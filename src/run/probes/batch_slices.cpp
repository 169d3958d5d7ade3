// TTK's batch consistency: equal samples in different cases must give equal bits.
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "base/hash.h"
#include "inputs/batch_regions.h"
#include "run/probes/probe_run.h"
#include "run/probes/probes.h"

namespace opvet {
namespace {

struct Sample {
  std::string identity;  // What must agree for two samples to be comparable. It has no spaces.
  std::string hash;
};

// The detail holds an identity and a hash for each sample, all separated by spaces.
std::vector<Sample> samples_of(const Record& record) {
  std::vector<Sample> samples;
  std::istringstream words(record.details.at(kBatchHashesDetail));
  for (Sample sample; words >> sample.identity >> sample.hash;) samples.push_back(sample);
  return samples;
}

// Equal seeds give equal results only beside equal other inputs and attributes.
std::string circumstances(const ProbeRun& run, const std::vector<BatchRegion>& regions, std::size_t sample) {
  const Case& c = run.trial.c;
  std::string text = c.op + c.variant + c.attributes.repr();
  for (std::size_t i = 0; i < c.tensors.size(); ++i) {
    if (!run.inputs[i].present()) continue;
    Tensor values = run.inputs[i];
    std::size_t seen = 0;
    for (const BatchRegion& region : regions) {
      if (region.slot == c.tensors[i].slot && seen++ == sample) values = region_view(run.inputs[i], region);
    }
    values = densify(values);
    text += fmt::format("{}{}{}", name(values.dtype), shape_text(values.shape),
                        hash64({values.as<char>(), values.dense_bytes()}));
  }
  return content_hash(text);
}

}  // namespace

void hash_batch_slices(ProbeRun& run) {
  const std::vector<BatchRegion> regions = batch_regions(run.trial.c);
  if (regions.empty() || run.plain.outputs.empty() || !run.plain.outputs[0].present()) return;
  std::vector<std::string> words;
  std::vector<std::string> ids;
  for (const BatchRegion& region : regions) {
    if (region.slot != regions[0].slot) break;
    const Tensor slice = densify(region_view(run.plain.outputs[0], region));
    words.push_back(fmt::format("{}:{} {}", region.seed, circumstances(run, regions, ids.size()),
                                content_hash({slice.as<char>(), slice.dense_bytes()})));
    ids.push_back(
        fmt::format("'{}_{}_{}_{}_{}'", region.seed, region.axis, region.start, region.stop, region.step));
  }
  run.record.details[kBatchHashesDetail] = fmt::format("{}", fmt::join(words, " "));
  run.record.details["batch_consistency_id"] = fmt::format("((({},),),)", fmt::join(ids, ", "));
}

std::vector<Record> batch_inconsistent_records(std::span<const Record> records) {
  // For each identity, one case that gave each hash.
  std::map<std::string, std::map<std::string, std::string>> results;
  for (const Record& record : records) {
    for (const Sample& sample : samples_of(record))
      results[sample.identity].try_emplace(sample.hash, record.case_name);
  }
  std::vector<Record> failed;
  for (const Record& record : records) {
    if (record.status == Status::fail) continue;
    for (const Sample& sample : samples_of(record)) {
      const auto& seen = results.at(sample.identity);
      if (seen.size() < 2) continue;
      const auto other = seen.begin()->first == sample.hash ? std::next(seen.begin()) : seen.begin();
      Record& changed = failed.emplace_back(record);
      changed.status = Status::fail;
      changed.findings.push_back(
          {FindingKind::batch_variant,
           fmt::format("output 0: the sample of seed {} gives other bits than in case {}",
                       sample.identity.substr(0, sample.identity.find(':')), other->second)});
      break;
    }
  }
  return failed;
}

}  // namespace opvet
