#include "storage/record.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace weft {
namespace {

constexpr size_t wordBytes = sizeof(uint64_t);

void appendWord(std::string &record, uint64_t word) {
  record.resize(record.size() + wordBytes);
  support::endian::write64le(&record[record.size() - wordBytes], word);
}

uint64_t readWord(StringRef bytes) { return support::endian::read64le(bytes.bytes_begin()); }

} // namespace

std::string packRecord(ArrayRef<StringRef> fields) {
  std::string record;
  for (const StringRef field : fields) {
    appendWord(record, field.size());
    record += field;
  }
  appendWord(record, xxh3_64bits(record));
  return record;
}

std::optional<std::vector<StringRef>> unpackRecord(StringRef record) {
  if (record.size() < wordBytes) return std::nullopt;
  StringRef rest = record.drop_back(wordBytes);
  if (xxh3_64bits(rest) != readWord(record.take_back(wordBytes))) return std::nullopt;

  std::vector<StringRef> fields;
  while (!rest.empty()) {
    if (rest.size() < wordBytes || readWord(rest) > rest.size() - wordBytes) return std::nullopt;
    fields.push_back(rest.substr(wordBytes, readWord(rest)));
    rest = rest.drop_front(wordBytes + fields.back().size());
  }
  return fields;
}

} // namespace weft
