# mypy: disable-error-code=name-defined
# ruff: noqa: F821 (lit defines config and lit_config)
import os
import shlex

import lit.formats

config.name = "passes"
config.suffixes = [".ll", ".cl"]
config.test_format = lit.formats.ShTest()
config.test_exec_root = lit_config.params["output"]
config.substitutions = [
    ("weft-opt", shlex.quote(lit_config.params["opt"])),
    ("FileCheck", shlex.quote(lit_config.params["filecheck"])),
    ("%weft", shlex.quote(lit_config.params["weft"])),
]
# These come from the LLVM that Weft is built with, as the canaries are about its faults.
for tool in ["opt", "llc", "not", "split-file"]:
    path = os.path.join(lit_config.params["llvm"], tool)
    config.substitutions.append((f"%{tool}", shlex.quote(path)))
config.environment.update(WEFT_VERIFY_IR="on", WEFT_CACHE="off")
