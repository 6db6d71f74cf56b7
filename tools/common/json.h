#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace weft::tools {

using Json = nlohmann::ordered_json;

/// Names come from files and drivers, so they may not be UTF-8.
inline void printJson(const Json &document) {
  fmt::print("{}\n", document.dump(2, ' ', false, Json::error_handler_t::replace));
}

} // namespace weft::tools
