"""The real programs on which the optimiser is measured, each with a driver in drivers/.

The optimiser is tuned on one half. Nobody reads the code that it makes for the other.
"""
from dataclasses import dataclass, field


@dataclass
class Program:
    name: str
    package: str
    sources: str  # patterns for the files to compile
    includes: str = "."
    defines: str = ""
    left_out: str = ""  # patterns for files among the sources
    headers: dict[str, str] = field(default_factory=dict)  # what its own build would generate


TUNING = [
    Program(
        "lua", "lua5.4", "src/l*.c", "src", "LUA_USE_POSIX", "lua.c luac.c",
        headers={"lua5.4-deb-multiarch.h": '#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"'},
    ),
    Program("zlib", "zlib", "*.c", left_out="gz*.c"),
    Program(
        "zstd", "libzstd", "lib/common/*.c lib/compress/*.c lib/decompress/*.c", "lib",
        "ZSTD_DISABLE_ASM DYNAMIC_BMI2=0",
    ),
    Program("sqlite", "sqlite3", "sqlite3.c", defines="SQLITE_THREADSAFE=0"),
    Program(
        "libyaml", "libyaml", "src/*.c", "include",
        'YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0"',
    ),
    Program("mbedtls", "mbedtls", "library/md5.c library/sha*.c library/platform*.c", "include"),
    Program("tommath", "libtommath", "bn_*.c"),
    Program(
        "opus", "opus", "src/*.c celt/*.c silk/*.c silk/float/*.c", "include celt silk silk/float",
        "OPUS_BUILD VAR_ARRAYS HAVE_LRINTF", "*_demo.c opus_compare.c",
    ),
]

HELD_OUT = [
    Program("mujs", "mujs", "js*.c regexp.c utf.c"),
    Program("bzip2", "bzip2", "blocksort.c bzlib.c *compress.c *table.c huffman.c"),
    Program("lz4", "lz4", "lib/lz4.c lib/lz4hc.c", "lib"),
    Program(
        "lmdb", "lmdb", "libraries/liblmdb/mdb.c libraries/liblmdb/midl.c", "libraries/liblmdb"
    ),
    Program(
        "expat", "expat", "expat/lib/xml*.c", "expat/lib",
        "BYTEORDER=1234 HAVE_GETRANDOM XML_CONTEXT_BYTES=1024 XML_DTD XML_NS XML_GE=1",
        headers={"expat_config.h": ""},
    ),
    Program("xxhash", "xxhash", "xxhash.c", defines="XXH_VECTOR=0"),
    Program("mini_gmp", "gmp", "mini-gmp/mini-gmp.c", "mini-gmp"),
    Program("kissfft", "kissfft", "kiss_fft.c kiss_fftr.c"),
]
