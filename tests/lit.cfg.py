"""How lit finds and runs the tests. `make check` passes the build and LLVM folders."""
import os

import lit.formats

build = lit_config.params["build"]
llvm = lit_config.params["llvm"]

config.name = "kiln"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".s", ".S", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests")
config.environment["PATH"] = os.pathsep.join([os.environ["PATH"], os.path.join(llvm, "bin")])
config.environment["LC_ALL"] = "C"

config.substitutions.append((r"%kiln\b", os.path.join(build, "bin", "kiln")))
for tool in ["cc", "cpp", "as", "ld", "ar", "ranlib"]:
    config.substitutions.append((rf"%{tool}\b", os.path.join(build, "bin", f"kiln-{tool}")))
