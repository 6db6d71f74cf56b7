#pragma once

#include "words.h"

/// Changes to a module that keep its meaning, and steer it past what the libraries get wrong.
namespace weft::spirv {

/// Leaves out debug information and alias hints, and mends what a common producer gets wrong. The
/// module need not be valid yet.
void prepareForValidator(Words &words);

/// Also leaves out what the validator is too strict about, but the translator should see.
Words copyToValidate(Words words);

/// Replaces what the translator would crash on or mistranslate, in a valid module.
void prepareForTranslator(Words &words);

} // namespace weft::spirv
