// weft-write-binary < bitcode > program binary of a compiled object

#include "storage/program_binary.h"

#include <iostream>

int main() {
  const std::string bitcode(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << weft::ProgramBinary{CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, "", bitcode}.encode();
}
