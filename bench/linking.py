"""Times kiln-ld beside mold and lld, on programs made of Debian's static libraries."""
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

from conda_forge import conda_program
from debian_source import binary_package
from timing import Command, Table, Timer, Timing, find_program

HERE = Path(__file__).resolve().parent
GCC_FOLDER = "usr/lib/gcc/x86_64-linux-gnu/12"
LLVM_FOLDER = "usr/lib/llvm-14/lib"
PYTHON_NEEDS = ["-no-pie", "-rdynamic", "-lexpat", "-lz", "-lm"]
CLANG_PARTS = """FrontendTool Frontend Driver CodeGen RewriteFrontend ARCMigrate
    StaticAnalyzerFrontend StaticAnalyzerCheckers StaticAnalyzerCore CrossTU Index Serialization
    Parse Sema Analysis ASTMatchers Edit AST Rewrite Lex Basic""".split()

# Each program's source, which is linked with the libraries of its row and run once.
SOURCES = {
    "hello": '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n',
    "python": """int Py_BytesMain(int, char **);
        __asm__(".globl main.main, __go_init_main; main.main: __go_init_main:"); // for libgo
        int main(void) { return Py_BytesMain(3, (char *[]){"/usr/bin/python3", "-c", "1", 0}); }""",
    "llvm": """void LLVMInitializeX86Target(void), LLVMInitializeAArch64Target(void);
        void *LLVMModuleCreateWithName(const char *);
        void _Z18getPollyPluginInfov(void) {} // Debian has no static library of Polly
        int main(void) {
            LLVMInitializeX86Target(), LLVMInitializeAArch64Target();
            return !LLVMModuleCreateWithName("module");
        }""",
}


def whole(*archives: str | Path) -> Command:
    return ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]


class Links:
    def __init__(self, kiln: Path, folder: Path, timer: Timer) -> None:
        self.kiln = kiln
        self.cache = folder
        self.folder = folder / "link"
        self.timer = timer
        self.folder.mkdir(exist_ok=True)

    def file(self, package: str, path: str) -> Path:
        return binary_package(self.cache, package) / path

    def mold(self) -> Path:
        return conda_program(self.cache, "mold", "2.40")

    def python(self) -> Command:
        return ["-l:libpython3.11.a", *PYTHON_NEEDS]

    def debug_python(self) -> Command:
        archive = self.file("libpython3.11-dbg", "usr/lib/x86_64-linux-gnu/libpython3.11d.a")
        return [archive, *PYTHON_NEEDS]

    def debug_cxx(self) -> Command:
        return whole(self.file("libstdc++6-12-dbg", "usr/lib/x86_64-linux-gnu/debug/libstdc++.a"))

    def debug_runtimes(self) -> Command:
        """The libraries of Go, D, C++ and Python in one program."""
        go = self.file("libgo-12-dev", f"{GCC_FOLDER}/libgo.a")
        d = self.file("libgphobos-12-dev", f"{GCC_FOLDER}/libgphobos.a")
        shared_parts = "-Wl,--allow-multiple-definition"  # each has its own libbacktrace
        return [*whole(go, d), *self.debug_cxx(), *self.debug_python(), shared_parts]

    def llvm(self) -> Command:
        config = [find_program("llvm-config-14"), "--link-static", "--libs", "all-targets"]
        config += ["lto", "coverage", "option", "coroutines", "frontendopenmp"]
        names = subprocess.check_output(config, text=True).split()
        names = [name for name in names if "Polly" not in name]
        return [f"-L/{LLVM_FOLDER}", *names, "-lz", "-ltinfo", "-lz3", "-lstdc++", "-lm"]

    def clang(self) -> Command:
        folder = self.file("libclang-14-dev", LLVM_FOLDER)
        own = [folder / f"libclang{part}.a" for part in CLANG_PARTS]
        rest = [folder / f"libclang{part}.a" for part in ["Format", "ToolingInclusions",
                                                          "ToolingCore"]]
        targets = sorted(Path("/", LLVM_FOLDER).glob("libLLVM*CodeGen.a"))
        return [*whole(*own, *targets), *rest, *self.llvm()]

    def rows(self) -> dict[str, tuple[str, Callable[[], Command]]]:
        """For each link, its source and the rest of gcc's command."""
        return {
            "hello": ("hello", lambda: []),
            "hello -static": ("hello", lambda: ["-static"]),
            "python": ("python", self.python),
            "c++ -g": ("hello", lambda: [*self.debug_cxx(), "-lm"]),
            "python -g": ("python", self.debug_python),
            "llvm": ("llvm", self.llvm),
            "llvm gc": ("llvm", lambda: [*self.llvm(), "-Wl,--gc-sections"]),
            "runtimes -g": ("python", self.debug_runtimes),
            "clang": ("llvm", self.clang),
        }

    def arguments(self, name: str, source: str, words: Command) -> str:
        """Writes what gcc would tell the linker, which includes --build-id, to a response file."""
        main = self.folder / f"{source}.o"
        subprocess.run(["gcc", "-c", "-xc", "-", "-o", main], input=SOURCES[source].encode(),
                       check=True)
        command: Command = ["gcc", "-###", "-fno-use-linker-plugin", main, *words]
        plan = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        line = next(line for line in plan.splitlines() if "collect2" in line)
        path = self.folder / f"{name.replace(' ', '')}.args"
        path.write_text(shlex.join(shlex.split(line)[1:]))
        return f"@{path}"

    def compare(self, only: str) -> None:
        linkers: list[Command] = [
            [self.kiln], [self.mold(), "--no-fork"], [find_program("ld.lld-19")]
        ]
        outputs = [self.folder / name for name in ["by-kiln", "by-mold", "by-lld"]]
        table = Table("Linking, beside the faster of mold and lld; the memory is mold's", "peer")
        for name, (source, words) in self.rows().items():
            if only not in name:
                continue
            arguments = self.arguments(name, source, words())
            kiln, mold, lld = self.timer.compare(
                [[*linker, arguments, "-o", output] for linker, output in zip(linkers, outputs)]
            )
            for output in outputs:
                subprocess.run([output], check=True, stdout=subprocess.DEVNULL)
            peer = Timing(min(mold.clock, lld.clock), min(mold.processor, lld.processor),
                          mold.megabytes)
            table.add(f"{name} ({outputs[0].stat().st_size / 1e6:.3g} MB)", kiln, peer)
        table.summarise()
