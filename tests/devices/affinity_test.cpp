// The affinity mask holds whatever topology hwloc's variables give.

#include "cpu/machine.h"
#include "support/child.h"
#include "support/device_test.h"

#include <hwloc.h>

#include <fstream>
#include <map>
#include <thread>

namespace weft::cpu {
namespace {

using Variables = std::map<std::string, std::string>;
using Numbers = std::vector<unsigned>;

/// The XML of this machine, or of another that has a synthetic description.
std::string saveTopology(const std::string &name, const char *description = nullptr) {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  if (description) hwloc_topology_set_synthetic(topology, description);
  hwloc_topology_load(topology);
  char *xml = nullptr;
  int length = 0;
  hwloc_topology_export_xmlbuffer(topology, &xml, &length, 0);
  std::string text = xml;
  hwloc_free_xmlbuffer(topology, xml);
  hwloc_topology_destroy(topology);
  if (const size_t at = text.find("\"Synthetic\""); description) text.replace(at + 1, 9, "Linux");
  const std::filesystem::path path = test::scratchFolder() / name;
  std::ofstream(path) << text;
  return path;
}

std::vector<Variables> environments() {
  const std::string own = saveTopology("own.xml"), damaged = test::scratchFolder() / "damaged.xml";
  std::ofstream(damaged) << "<topology version=\"2.0\"><object";
  return {{},
          {{"HWLOC_XMLFILE", own}},
          {{"HWLOC_XMLFILE", own}, {"HWLOC_THISSYSTEM", "0"}},
          {{"HWLOC_THISSYSTEM", "0"}},
          {{"HWLOC_XMLFILE", saveTopology("large.xml", "pack:2 [numa(memory=9TB)] core:256 pu:2")}},
          {{"HWLOC_XMLFILE", saveTopology("small.xml", "[numa(memory=1MB)] core:1 pu:1")}},
          {{"HWLOC_XMLFILE", damaged}},
          {{"HWLOC_XMLFILE", "/nowhere.xml"}},
          {{"HWLOC_SYNTHETIC", "pack:2 core:6 pu:2"}},
          {{"HWLOC_SYNTHETIC", "pu:1"}},
          {{"HWLOC_FSROOT", test::scratchFolder()}}};
}

/// Where a thread ends up that starts out pinned to the process's first processor.
Numbers boundTo(const Processors &processors, unsigned pinnedTo) {
  Numbers numbers;
  std::thread([&] {
    AffinityMask pin;
    pin.add(pinnedTo);
    pin.bindThisThread();
    processors.bindThisThread();
    numbers = AffinityMask::ofThread().processors();
  }).join();
  return numbers;
}

TEST(AffinityMasks, HoldWhateverTopologyHwlocIsGiven) {
  const Numbers all = AffinityMask::ofProcess().processors();
  const Machine real;
  for (const Variables &variables : environments())
    for (const Numbers &numbers : {all, Numbers{all.back()}}) {
      const auto holds = [&] {
        for (const auto &[name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
        const Machine machine;
        EXPECT_EQ(machine.processors, std::min<size_t>(real.processors, numbers.size()));
        EXPECT_EQ(boundTo(machine.allowed, all.front()), numbers);
        EXPECT_EQ(machine.model, real.model);
        EXPECT_GE(machine.memoryBytes, real.memoryBytes);
        EXPECT_LE(machine.memoryBytes, uint64_t(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
        return !testing::Test::HasFailure();
      };
      // Before the fork, so that a thread that a sanitizer starts in the child has the mask too.
      const AffinityMask before = AffinityMask::ofThread();
      AffinityMask mask;
      for (const unsigned number : numbers) mask.add(number);
      mask.bindThisThread();
      const int status = test::statusOfChild(holds);
      before.bindThisThread();
      ASSERT_EQ(status, 0) << testing::PrintToString(variables);
    }
}

} // namespace
} // namespace weft::cpu
