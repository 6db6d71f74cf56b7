#include "builtins/bitcode.h"

#define EMBED(name, path)                                                                          \
  asm(".pushsection .rodata\n.balign 8\n" #name "Begin:\n.incbin \"" path "\"\n" #name             \
      "End:\n.popsection");                                                                        \
  extern "C" [[gnu::visibility("hidden")]] const char name##Begin[], name##End[]

EMBED(weftWithFma, WEFT_KERNEL_LIB_DIR "/with_fma.bc");
EMBED(weftWithoutFma, WEFT_KERNEL_LIB_DIR "/without_fma.bc");
EMBED(weftOnCard, WEFT_KERNEL_LIB_DIR "/on_card.bc");

namespace weft::builtins {

std::string_view libraryBitcode(bool hasFma, bool isCard) {
  if (isCard) return {weftOnCardBegin, weftOnCardEnd};
  if (hasFma) return {weftWithFmaBegin, weftWithFmaEnd};
  return {weftWithoutFmaBegin, weftWithoutFmaEnd};
}

} // namespace weft::builtins
