#pragma once

#include "spirv/protocol.h"
#include "words.h"

/// What a valid module declares: its needs, its kernels and its specialisation constants.
namespace weft::spirv {

/// Throws CL_BUILD_PROGRAM_FAILURE if it declares a need that Weft cannot meet.
void checkSupport(const Words &words);

std::vector<std::string> kernelNames(const Words &words);
std::vector<std::string> importedNames(const Words &words);

NumbersById constantSizes(const Words &words);
/// Replaces the defaults of specialisation constants.
void specialise(Words &words, const NumbersById &values);

} // namespace weft::spirv
