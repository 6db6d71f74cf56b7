#include "storage/program_binary.h"

#include "storage/record.h"
#include "weft/support/error.h"

#include <llvm/Support/Endian.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral magic = "WEFT";
constexpr uint32_t formatVersion = 1;
constexpr size_t headerBytes = magic.size() + sizeof formatVersion;

constexpr std::pair<cl_program_binary_type, StringRef> typeNames[] = {
    {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, "object"},
    {CL_PROGRAM_BINARY_TYPE_LIBRARY, "library"},
    {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, "executable"},
};

} // namespace

std::string ProgramBinary::encode() const {
  std::string header = magic.str();
  header.resize(headerBytes);
  support::endian::write32le(&header[magic.size()], formatVersion);
  const auto *entry = find_if(typeNames, [&](const auto &named) { return named.first == type; });
  return header + packRecord({entry->second, options, bitcode});
}

ProgramBinary ProgramBinary::decode(StringRef bytes) {
  if (bytes.size() < headerBytes || !bytes.starts_with(magic))
    throw Error(CL_INVALID_BINARY, "the binary is not a Weft program");
  const uint32_t version = support::endian::read32le(bytes.bytes_begin() + magic.size());
  if (version != formatVersion)
    throw Error(CL_INVALID_BINARY, "the binary has format version {}, and this Weft reads up to {}",
                version, formatVersion);

  if (const auto fields = unpackRecord(bytes.drop_front(headerBytes));
      fields && fields->size() == 3)
    for (const auto &[type, name] : typeNames)
      if (name == (*fields)[0]) return {type, (*fields)[1].str(), (*fields)[2].str()};
  throw Error(CL_INVALID_BINARY, "the binary is truncated or damaged: its checksum does not match");
}

} // namespace weft
