"""Times the object tools beside GNU's, on libraries that come with gcc and LLVM."""
import subprocess
from pathlib import Path

from timing import Command, Table, Timer, find_program

# Told the format, GNU's tools do not load each installed LTO plugin, which may be all of LLVM.
NO_PLUGINS = ["--target=elf64-x86-64"]


def system_file(name: str) -> Path:
    return Path(subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip())


class Tools:
    def __init__(self, programs: Path, folder: Path, timer: Timer) -> None:
        self.programs = programs
        self.folder = folder / "tools"
        self.timer = timer
        self.folder.mkdir(exist_ok=True)

    def members(self, archive: str) -> str:
        """Extracts an archive, and returns the word for a response file that lists its members."""
        folder = self.folder / Path(archive).stem
        folder.mkdir(exist_ok=True)
        subprocess.run(["ar", "x", system_file(archive)], cwd=folder, check=True)
        listing = folder.with_suffix(".list")
        listing.write_text("".join(f'"{path}"\n' for path in sorted(folder.glob("*.o"))))
        return f"@{listing}"

    def rows(self) -> dict[str, tuple[str, Command]]:
        """For each row, a tool and its arguments."""
        libc, libstdcxx = system_file("libc.a"), system_file("libstdc++.a")
        rows: dict[str, tuple[str, Command]] = {
            f"ar rcs {name}": ("ar", ["rcs", self.folder / name, self.members(name)])
            for name in ["libgcc_eh.a", "libstdc++.a", "libc.a"]
        }
        return rows | {
            "ar t libc.a": ("ar", ["t", libc]),
            "nm crt1.o": ("nm", [system_file("crt1.o")]),
            "nm libc.a": ("nm", ["--quiet", libc]),
            "nm libstdc++.a": ("nm", ["--quiet", libstdcxx]),
            "nm -C libstdc++.a": ("nm", ["--quiet", "-C", libstdcxx]),
            "nm -D libLLVM-14.so": ("nm", ["-D", system_file("libLLVM-14.so.1")]),
            "objdump -d crt1.o": ("objdump", ["-d", system_file("crt1.o")]),
            "objdump -d libc.so.6": ("objdump", ["-d", system_file("libc.so.6")]),
            "objdump -dr libstdc++.a": ("objdump", ["-dr", libstdcxx]),
            "size libc.a": ("size", [libc]),
            "readelf -aW libc.so.6": ("readelf", ["-aW", system_file("libc.so.6")]),
        }

    def compare(self, only: str) -> None:
        table = Table("Object tools", "GNU")
        for name, (tool, words) in self.rows().items():
            if only in name:
                commands: list[Command] = [
                    [self.programs / f"kiln-{tool}", *words],
                    [find_program(tool), *(NO_PLUGINS if tool in ["ar", "nm"] else []), *words],
                ]
                table.add(name, *self.timer.compare(commands))
        table.summarise()
