# mypy: disable-error-code=name-defined
# ruff: noqa: F821 (lit defines config and lit_config)
import shlex

import lit.formats

config.name = "passes"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest()
config.test_exec_root = lit_config.params["output"]
config.substitutions = [
    ("weft-opt", shlex.quote(lit_config.params["opt"])),
    ("FileCheck", shlex.quote(lit_config.params["filecheck"])),
]
