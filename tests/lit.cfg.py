"""How lit finds and runs the tests. `make check` passes the build and LLVM folders."""
import atexit
import glob
import os
import re
import shutil
import tempfile

import lit.formats

build = os.path.abspath(lit_config.params["build"])
checkout = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
# RUN lines quote no path. Where one would need it, the tests run in a copy of all that they use.
if re.search(r"[^\w./+-]", os.path.realpath(build) + checkout, re.ASCII):
    copy = tempfile.mkdtemp(prefix="kiln-tests-")
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    checkout = shutil.copytree(checkout, f"{copy}/checkout", symlinks=True,
                               ignore=shutil.ignore_patterns(".git", "build"))
    parts = {"bin", "generated", "include", "lib", "libexec", "share", "unit"}
    for part in parts & set(os.listdir(build)):
        shutil.copytree(f"{build}/{part}", f"{copy}/build/{part}", symlinks=True)
    build = f"{copy}/build"
config.build = build
llvm = lit_config.params["llvm"]

config.name = "kiln"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".s", ".S", ".test"]
config.excludes = ["Inputs", "fuzz"]
config.test_source_root = os.path.join(checkout, "tests")
config.test_exec_root = os.path.join(build, "tests")
config.environment["PATH"] = os.pathsep.join([os.environ["PATH"], os.path.join(llvm, "bin")])
config.environment["LC_ALL"] = "C"
config.environment["KILN_VERIFY_IR"] = "1"

config.substitutions.append((r"%kiln\b", os.path.join(build, "bin", "kiln")))
config.substitutions.append((r"%opt\b", os.path.join(build, "bin", "kiln") + " cc -emit-ir -x ir"))
config.substitutions.append(
    (r"%libkiln\b", f"-I{build}/include -L{build}/lib -Wl,-rpath,{build}/lib -lkiln -pthread"))
config.substitutions.append((r"%build\b", build))
CROSS = "aarch64-linux-gnu"
cross_tools = {
    "cc": f"{build}/bin/kiln-cc --target={CROSS}",
    "gcc": f"{CROSS}-gcc",
    "run": f"qemu-aarch64 -L /usr/{CROSS}",
}
config.substitutions += [(rf"%a64{name}\b", command) for name, command in cross_tools.items()]
# A test that starts its programs with %exec holds for any target, and is run again with -Dcross.
if "cross" in lit_config.params:
    config.name = "kiln-aarch64"
    config.test_exec_root = os.path.join(build, "tests-aarch64")
    config.substitutions += [(rf"%{name}\b", cross_tools[name]) for name in ["cc", "gcc"]]
    config.substitutions.append((r"%exec\b", cross_tools["run"]))
config.substitutions += [(r"%gcc\b", "gcc"), (r"%exec\b", "")]
config.substitutions.append((r"%checkout\b", checkout))
# Each kiln-TOOL that the build has made is %TOOL.
for link in sorted(glob.glob(os.path.join(glob.escape(build), "bin", "kiln-*"))):
    config.substitutions.append((rf"%{link.rpartition('-')[2]}\b", link))

# A test that runs instructions beyond the baseline requires the processor's flags for them.
with open("/proc/cpuinfo") as processors:
    flags = next((line for line in processors if line.startswith("flags")), "")
    config.available_features.update(flags.split()[2:])
