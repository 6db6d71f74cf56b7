# Writes to OUTPUT a linker script that asks for each of LLVM's symbols that FILES use.
execute_process(COMMAND ${NM} --undefined-only --format=just-symbols ${FILES}
  OUTPUT_VARIABLE static ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${NM} --undefined-only --format=just-symbols --dynamic ${TRANSLATOR}
  OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "(_Z[A-Za-z0-9_]*4llvm|LLVM[A-Z])[A-Za-z0-9_]*" symbols "${static} ${dynamic}")
list(JOIN symbols "\n" symbols)
# The translator names LLVM's SPIR-V code generator, but only to write SPIR-V.
file(WRITE ${OUTPUT} "EXTERN(\n${symbols}\n)\nSPIRVTranslateModule = 0;\n")
