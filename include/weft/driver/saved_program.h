#pragma once

/// The parts of a folder in which WEFT_DUMP saves one program.
namespace weft::saved {

/// One of the two is there.
inline constexpr const char *source = "program.cl", *spirv = "program.spv";
/// The options of the build, as they were given.
inline constexpr const char *options = "options";
/// The path of the application's working directory.
inline constexpr const char *directory = "directory";
/// Stands for the root of the file system, and has the headers that the build has read.
inline constexpr const char *files = "files";

} // namespace weft::saved
