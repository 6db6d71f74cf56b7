#include "common/icd.h"
#include "common/json.h"
#include "weft/commands.h"
#include "weft/queries.h"
#include "weft/support/settings.h"

#include <sstream>

namespace weft::tools {
namespace {

enum class Form { Text, Uint, Size, Bytes };

struct Property {
  const char *key, *label;
  cl_device_info query;
  Form form;
};

constexpr auto properties = std::to_array<Property>({
    {"vendor", "Vendor", CL_DEVICE_VENDOR, Form::Text},
    {"version", "Version", CL_DEVICE_VERSION, Form::Text},
    {"compute_units", "Compute units", CL_DEVICE_MAX_COMPUTE_UNITS, Form::Uint},
    {"float_vector_width", "Floats in a vector", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, Form::Uint},
    {"max_work_group_size", "Largest work-group", CL_DEVICE_MAX_WORK_GROUP_SIZE, Form::Size},
    {"global_memory_bytes", "Global memory", CL_DEVICE_GLOBAL_MEM_SIZE, Form::Bytes},
    {"max_buffer_bytes", "Largest buffer", CL_DEVICE_MAX_MEM_ALLOC_SIZE, Form::Bytes},
    {"local_memory_bytes", "Local memory", CL_DEVICE_LOCAL_MEM_SIZE, Form::Bytes},
});

Json describe(const Platform &platform, cl_device_id device) {
  Json facts{{"id", platform.text(device, deviceSelectorQuery)},
             {"name", platform.text(device, CL_DEVICE_NAME)}};
  for (const auto &[key, label, query, form] : properties) {
    switch (form) {
    case Form::Text: facts[key] = platform.text(device, query); break;
    case Form::Uint: facts[key] = platform.number<cl_uint>(device, query); break;
    case Form::Size: // size_t has 64 bits wherever Weft runs
    case Form::Bytes: facts[key] = platform.number<cl_ulong>(device, query); break;
    }
  }
  std::istringstream extensions(platform.text(device, CL_DEVICE_EXTENSIONS));
  facts["extensions"] = std::vector(std::istream_iterator<std::string>(extensions), {});
  return facts;
}

std::string show(const Json &value, Form form) {
  if (form == Form::Text) return value;
  if (form != Form::Bytes) return value.dump();
  double amount = value.get<double>() / 1024;
  const char *prefix = "KMGTPE";
  while (amount >= 1024) {
    amount /= 1024;
    ++prefix;
  }
  return fmt::format("{:.4g} {}iB", amount, *prefix);
}

void printText(const Json &report) {
  const auto text = [](const Json &value) { return value.get<std::string>(); };
  fmt::print("{}\n", text(report["version"]));
  for (const Json &device : report["devices"]) {
    fmt::print("\n{}  {}\n", text(device["id"]), text(device["name"]));
    for (const Property &property : properties)
      fmt::print("  {:20}{}\n", property.label, show(device[property.key], property.form));
  }
  if (report["devices"].empty()) fmt::print("\nThere is no device.\n");
  if (!report["notes"].empty()) fmt::print("\nNotes\n");
  for (const Json &note : report["notes"]) fmt::print("  {}\n", text(note));

  fmt::print("\nSettings\n");
  for (const settings::Setting &setting : settings::all) {
    std::string whenUnset(setting.whenUnset);
    std::erase(whenUnset, '`');
    const std::optional<settings::Reading> reading = setting.inForce();
    std::string value = reading ? reading->text : "not set: " + whenUnset;
    if (reading && std::string_view(reading->variable) != setting.name)
      value += fmt::format(" (from {})", reading->variable);
    fmt::print("  {:20}{}\n", setting.name, value);
  }
}

} // namespace

ExitStatus listDevices(bool json) {
  const Platform platform(installed(WEFT_LIBRARY));
  Json report{{"version", platform.text(CL_PLATFORM_VERSION)}, {"devices", Json::array()}};
  for (cl_device_id device : platform.devices())
    report["devices"].push_back(describe(platform, device));
  report["notes"] = linesOf(platform.text(platformNotesQuery));
  for (const settings::Setting &setting : settings::all) {
    const std::optional<settings::Reading> reading = setting.inForce();
    report["settings"][setting.name] = {{"value", reading ? Json(reading->text) : Json()},
                                        {"source", reading ? Json(reading->variable) : Json()},
                                        {"default", setting.whenUnset},
                                        {"description", setting.description}};
  }

  if (json)
    printJson(report);
  else
    printText(report);
  return report["devices"].empty() ? Failed : Success;
}

} // namespace weft::tools
