# make             builds $(BUILD)/bin/kiln and a link to it for each tool, and libkiln
# make programs    leaves out libkiln
# make demo        builds and runs the examples with it
# make check       runs the tests, or with TESTS=tests/ROOM a part of them
# make bootstrap   builds Kiln with itself twice, compares the two and tests the last
# make cross-bootstrap
#                  builds Kiln for AArch64 with itself, and compares the two in an emulator
# make lint        checks layout, runs the static checkers and builds with -Werror
# make check-threads
#                  takes each threaded path under the thread sanitizer
# make fuzz        fuzzes each of READERS (tests/fuzz/*.c) for SECONDS
# make bench       times Kiln beside its peers; SECTIONS picks a part
# make install     copies Kiln, libkiln, the manual and shell completion to $(DESTDIR)$(PREFIX)
# make uninstall   removes them
# make deb         makes $(BUILD)/kiln_VERSION_ARCHITECTURE.deb
# make without-gcc tries that package in a Debian root that has no gcc, binutils or make
#
# demo, check, the bootstraps, lint, fuzz, bench and without-gcc first install the Debian packages they lack.
# LTO= turns link-time and profile-guided optimisation off, which makes a build much quicker.
# If CC builds for another processor, KILN_FOR_BUILD is a Kiln that runs here; CC_FOR_BUILD makes one.

BUILD ?= build
CFLAGS ?= -O2 -g
LTO ?= -flto=auto
TESTS ?= tests
PREFIX ?= /usr/local
LLVM ?= /usr/lib/llvm-14

PROCESSOR := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2> /dev/null || uname -m)))
CC_FOR_BUILD ?= cc
RUNS_HERE := $(filter $(PROCESSOR),$(shell uname -m))
KILN_FOR_BUILD ?= $(BUILD)$(if $(RUNS_HERE),,/for-build)/bin/kiln

LIBRARY_PACKAGES := libc6-dev libgcc-12-dev libmpfr-dev libgmp-dev libxxhash-dev libdeflate-dev \
	libzstd-dev libmd-dev libzydis-dev
BUILD_PACKAGES := gcc $(LIBRARY_PACKAGES)
TEST_PACKAGES := $(BUILD_PACKAGES) binutils g++ gdb libcmocka-dev llvm-14 llvm-14-tools python3 valgrind
TEST_PACKAGES += autoconf automake ccache cmake distcc fish git libtool mandoc meson musl-tools zsh
TEST_PACKAGES += ninja-build pkgconf strace
TEST_PACKAGES += chromium
CROSS_PACKAGES := binutils-aarch64-linux-gnu gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
TEST_PACKAGES += $(CROSS_PACKAGES) g++-aarch64-linux-gnu gdb-multiarch
LINT_PACKAGES := $(TEST_PACKAGES) clang clang-format clang-tidy flake8 mypy shellcheck
LINT_PACKAGES += libtcc-dev
LINT_PACKAGES += eslint node-acorn node-css-tree tidy
FUZZ_PACKAGES := $(BUILD_PACKAGES) ccache clang-14 libclang-rt-14-dev llvm-14 llvm-14-tools
BENCH_PACKAGES := $(BUILD_PACKAGES) binutils dpkg-dev python3 tcc tcl g++ libexpat1-dev \
	libpython3.11-dev libtinfo-dev libz3-dev lld-19 llvm-14-dev zlib1g-dev
BENCH_PACKAGES += autoconf automake autopoint clang-19 cmake libtool libtcc-dev valgrind $(CROSS_PACKAGES)
BENCH_PACKAGES += bison chicken-bin cython3 flex libchicken-dev libgtk-3-dev pkgconf python3-dev

TOOLS := cc cpp as ld ar ranlib strip objcopy
TOOLS += nm readelf size ldd
TOOLS += objdump addr2line
TOOLS += make env run explain
LANGUAGE := -std=gnu17 -D_GNU_SOURCE -Isrc -Iinclude -I$(BUILD)/generated -Wall -Wextra
# A build starts the compiler thousands of times: a fixed address and no shared library but libc
# leave the dynamic linker next to nothing to do.
COMPILE := $(CC) $(LANGUAGE) -fno-pie -pthread $(LTO) $(CPPFLAGS) $(CFLAGS)
COMPILE_LIBRARY := $(CC) $(LANGUAGE) -fPIC -fvisibility=hidden -pthread $(LTO) $(CPPFLAGS) $(CFLAGS)
# By the build id, a precompiled header knows the program that made it.
# gdb finds a program under `kiln run` by the two exported names, in a stripped Kiln too.
EXPORTS := $(patsubst %,-Xlinker --export-dynamic-symbol=__jit_debug_%,descriptor register_code)
LINK := $(CC) -Wl,--build-id $(EXPORTS) -no-pie -pthread $(LTO) $(CFLAGS) $(LDFLAGS)
LIBRARIES := -l:libmpfr.a -l:libgmp.a -l:libxxhash.a -l:libdeflate.a -l:libzstd.a -l:libmd.a

# Under link-time optimisation gcc has to be asked for machine code, and others refuse the option.
GCC_LTO := $(if $(LTO),$(shell option=-flinker-output=nolto-rel; \
	$(CC) $$option -E -x c /dev/null > /dev/null 2>&1 && echo $$option))

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
HEADERS := $(sort $(wildcard runtime/include/*.h runtime/include/*/*.h runtime/*/include/*.h)) \
	$(BUILD)/generated/aarch64/include/arm_neon.h
OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out src/library/%,$(SOURCES)))
# libkiln has objects of its own, which may be loaded anywhere, and only of the rooms that it uses.
LIBRARY_ROOMS := as base c codegen diag dwarf ir library link lower machine obj opt pp target
LIBRARY_DRIVER := cc/% tools/ld tools/ld_command tools/ld_special triple
TOOLS_ONLY := $(wildcard $(addprefix src/target/,processors.c */host.c */tools.c */disassemble*.c)) \
	$(addprefix src/driver/cc/,cc.c plan.c questions.c)
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/pic/%.o,$(filter-out $(TOOLS_ONLY), \
	$(filter $(LIBRARY_ROOMS:%=src/%/%) $(LIBRARY_DRIVER:%=src/driver/%.c),$(SOURCES))))
MAIN := $(BUILD)/obj/src/driver/main.o
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
UNIT_TESTS := $(UNIT_SOURCES:tests/%.c=$(BUILD)/%)

.PHONY: programs library-room cross-bootstrap fuzz fuzzers
.PHONY: check-threads
.PHONY: all demo check test bootstrap lint bench install uninstall deb without-gcc clean FORCE
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY: $(UNIT_OBJECTS)

# What is installed, as it lies in $(BUILD) and under $(PREFIX). `kiln env` puts libexec/kiln on PATH.
NAMES := kiln $(TOOLS:%=kiln-%)
CROSS_NAMES := $(foreach triple,aarch64-linux-gnu x86_64-linux-gnu, \
	$(addprefix $(triple)-kiln-,$(filter-out make run,$(TOOLS))))
PROGRAMS := $(NAMES:%=bin/%) $(CROSS_NAMES:%=bin/%) $(addprefix libexec/kiln/,$(filter-out env run,$(TOOLS)))
DESCRIPTIONS := $(NAMES:%=share/man/man1/%.1) $(NAMES:%=share/bash-completion/completions/%) \
	$(NAMES:%=share/fish/vendor_completions.d/%.fish) share/zsh/site-functions/_kiln
LIBRARY := include/kiln.h $(addprefix lib/,libkiln.a libkiln.so libkiln.so.0 pkgconfig/kiln.pc)

all: programs $(LIBRARY:%=$(BUILD)/%)
programs: $(PROGRAMS:%=$(BUILD)/%) $(BUILD)/share/man/man1/kiln.1

# A linker writes in small pieces. A copy lies in the file cache in large ones, which each start of
# the program maps in less time: a tenth of a small compile.
$(BUILD)/bin/kiln: $(MAIN) $(BUILD)/rooms.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $(BUILD)/linked
	@rm -f $@
	@dd if=$(BUILD)/linked of=$@ bs=64M status=none
	@chmod +x $@
	@rm $(BUILD)/linked

$(TOOLS:%=$(BUILD)/bin/kiln-%) $(CROSS_NAMES:%=$(BUILD)/bin/%): | $(BUILD)/bin/kiln
	@ln -sf kiln $@

$(BUILD)/libexec/kiln/%: | $(BUILD)/bin/kiln
	@mkdir -p $(@D)
	@ln -sf ../../bin/kiln $@

$(BUILD)/for-build/bin/kiln: FORCE
	$(MAKE) BUILD=$(BUILD)/for-build CC='$(CC_FOR_BUILD)' AR=ar CFLAGS= CPPFLAGS= LDFLAGS= LTO= $@

# Stands for all of $(DESCRIPTIONS).
$(BUILD)/share/man/man1/kiln.1: $(KILN_FOR_BUILD) scripts/describe-tools scripts/help.awk
	scripts/describe-tools $< $(BUILD)/share

$(BUILD)/rooms.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(COMPILE) $(GUIDANCE) -MMD -MP -c $< -o $@

$(BUILD)/pic/%.o: %.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(COMPILE_LIBRARY) $(GUIDANCE) -MMD -MP -c $< -o $@

# A compile spreads its time over hundreds of small functions, which gcc inlines and lays out much
# better once it knows their usual paths. So a first Kiln, the trainer, counts those while it
# compiles these sources. gcc finds a file's counts by its -dumpbase. A few functions differ when
# they are compiled for libkiln, and go without.
ifneq ($(and $(GCC_LTO),$(RUNS_HERE)),)
GUIDED_ROOMS := as c codegen diag dwarf ir lower obj opt pp target
GUIDED := $(patsubst %.c,%.o,$(filter $(GUIDED_ROOMS:%=src/%/%),$(SOURCES)))
TRAINER_OBJECTS := $(OBJECTS:$(BUILD)/obj/%=$(BUILD)/trainer/%)
COUNTS = -dumpbase $(BUILD)/profile/$*
INLINING := --param=max-inline-insns-auto=100 --param=max-inline-insns-single=200 \
	--param=inline-unit-growth=100 --param=inline-min-speedup=10

$(TRAINER_OBJECTS): GUIDANCE = -O0
$(GUIDED:%=$(BUILD)/trainer/%): GUIDANCE = $(COUNTS) -fprofile-generate
$(GUIDED:%=$(BUILD)/obj/%) $(GUIDED:%=$(BUILD)/pic/%): GUIDANCE = $(COUNTS) -fprofile-use \
    -fprofile-partial-training -fno-unroll-loops -fno-peel-loops $(INLINING) \
    -Wno-missing-profile -Wno-coverage-mismatch
$(GUIDED:%=$(BUILD)/obj/%) $(GUIDED:%=$(BUILD)/pic/%): $(BUILD)/profile/complete

$(BUILD)/trainer/%.o: %.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(COMPILE) -fno-lto -g0 $(GUIDANCE) -MMD -MP -c $< -o $@

$(BUILD)/trainer/kiln: $(TRAINER_OBJECTS)
	@$(LINK) -fno-lto -fprofile-generate $^ $(LIBRARIES) -o $@

$(BUILD)/profile/complete: $(BUILD)/trainer/kiln scripts/train
	rm -rf $(@D)
	scripts/train $< $(LANGUAGE) $(CPPFLAGS)
	@touch $@
endif

# Both libraries are made of this one object, in which only the names of kiln.h are global.
$(BUILD)/pic/kiln.o: $(LIBRARY_OBJECTS) | $(KILN_FOR_BUILD)
	@$(CC) -r -nostdlib -fPIC $(LTO) $(GCC_LTO) $(CFLAGS) $^ -o $@.whole
	$(KILN_FOR_BUILD) objcopy --wildcard --keep-global-symbol='kiln_*' $@.whole $@

$(BUILD)/lib/libkiln.a: $(BUILD)/pic/kiln.o
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcs $@ $<

# Debian's archives of these libraries cannot go into a shared one.
SHARED_LIBRARIES := $(LIBRARIES:-l:lib%.a=-l%)
$(BUILD)/lib/libkiln.so.0: $(BUILD)/pic/kiln.o
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-soname,$(@F),--build-id,--as-needed -pthread $(CFLAGS) $(LDFLAGS) $< \
	    $(SHARED_LIBRARIES) -o $@

$(BUILD)/lib/libkiln.so: | $(BUILD)/lib/libkiln.so.0
	ln -sf libkiln.so.0 $@

$(BUILD)/include/kiln.h: include/kiln.h
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/lib/pkgconfig/kiln.pc: src/library/kiln.pc.in $(KILN_FOR_BUILD)
	@mkdir -p $(@D)
	sed "s/@VERSION@/$$($(KILN_FOR_BUILD) --version | cut -d ' ' -f 2)/; \
	    s/@LIBRARIES@/$(SHARED_LIBRARIES)/" $< > $@

# The objects that are made of src/$1.c.
objects_of = $(foreach kind,obj pic trainer,$(BUILD)/$(kind)/src/$1.o)

$(call objects_of,driver/cc/builtin_headers): $(BUILD)/generated/builtin_headers.inc
$(BUILD)/generated/builtin_headers.inc: scripts/embed-headers $(HEADERS) \
    $(wildcard runtime/include runtime/*/include)
	@mkdir -p $(@D)
	scripts/embed-headers $(HEADERS) > $@
$(BUILD)/generated/aarch64/include/arm_neon.h: scripts/make-neon-header runtime/aarch64/neon.table \
    runtime/aarch64/arm_neon.h.in
	@mkdir -p $(@D)
	awk -f $^ > $@

$(call objects_of,explain/embedded_page): $(BUILD)/generated/explain_page.inc
$(BUILD)/generated/explain_page.inc: scripts/embed-page $(wildcard src/explain/page/*) src/explain/page
	@mkdir -p $(@D)
	scripts/embed-page src/explain/page > $@

$(call objects_of,driver/run/crash_handler): $(BUILD)/generated/crash_handler.inc
$(BUILD)/generated/crash_handler.inc: scripts/embed-bytes \
    $(patsubst %,$(BUILD)/generated/%.o,crash wrap_pthread_create wrap_thrd_create)
	$^ > $@
$(BUILD)/generated/crash.o: runtime/$(PROCESSOR)/crash.s $(BUILD)/commands
	@mkdir -p $(@D)
	$(CC) -c $< -o $@
$(BUILD)/generated/wrap_%.o: runtime/$(PROCESSOR)/thread.S $(BUILD)/commands
	@mkdir -p $(@D)
	$(CC) -DWRAPS_$* -c $< -o $@

# Holds the commands in use, so that a change of compiler or flags rebuilds everything.
$(BUILD)/commands: export COMMANDS := $(COMPILE) $(LINK)
$(BUILD)/commands: FORCE
	@mkdir -p $(@D)
	@echo "$$COMMANDS" | cmp -s - $@ || echo "$$COMMANDS" > $@

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/rooms.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -lcmocka -o $@

demo:
	@scripts/need $(BUILD_PACKAGES)
	@$(MAKE) -s all
	@examples/run $(BUILD)/bin $(BUILD)/examples

check:
	@scripts/need $(TEST_PACKAGES)
	@$(MAKE) test

LIT = python3 $(LLVM)/build/utils/lit/lit.py -sv --no-progress-bar -Dbuild=$(BUILD) \
    -Dllvm=$(LLVM)
PORTABLE_TESTS = $(shell grep -rl 'RUN:.*%exec ' $(TESTS))

test: all $(if $(filter tests tests/ tests/unit%,$(TESTS)),$(UNIT_TESTS))
	$(LIT) $(TESTS)
	$(if $(PORTABLE_TESTS),$(LIT) -Dcross $(PORTABLE_TESTS))

# Runs make for the generation in folder $2, with the tools of the one in folder $1.
generation = $(MAKE) BUILD=$2 CC="$1/bin/kiln-cc -fdebug-prefix-map=$2=$(BUILD)" \
    AR=$1/bin/kiln-ar LTO=

bootstrap:
	@scripts/need $(TEST_PACKAGES)
	@$(MAKE) all
	rm -rf $(BUILD)/second $(BUILD)/third
	+$(call generation,$(BUILD),$(BUILD)/second) programs
	+$(call generation,$(BUILD)/second,$(BUILD)/third) all
	cmp $(BUILD)/second/bin/kiln $(BUILD)/third/bin/kiln
	+$(call generation,$(BUILD)/second,$(BUILD)/third) test

# A small Debian root for AArch64, with Kiln's libraries and those that scripts/packages needs.
ARM64 := $(BUILD)/arm64
ARM64_PACKAGES := $(LIBRARY_PACKAGES) libc6 libgcc-s1 linux-libc-dev libzycore-dev libmpfr6 libgmp10 \
	libxxhash0 libdeflate0 libzstd1 libmd0 libtcl8.6 tcl8.6-dev zlib1g zlib1g-dev
$(ARM64)/unpacked: scripts/foreign-packages
	scripts/foreign-packages arm64 $(@D) $(ARM64_PACKAGES)
	@touch $@

CROSS_TOOLS := $(BUILD)/bin/aarch64-linux-gnu-kiln
cross-bootstrap: programs $(ARM64)/unpacked
	@scripts/need $(CROSS_PACKAGES)
	$(MAKE) BUILD=$(BUILD)/aarch64 CC='$(CROSS_TOOLS)-cc --sysroot=$(ARM64)' AR=$(CROSS_TOOLS)-ar \
	    CFLAGS=-O2 LTO= KILN_FOR_BUILD=$(BUILD)/bin/kiln all
	scripts/compare-hosts $(BUILD) $(BUILD)/aarch64 '$(abspath $(ARM64))' $(LANGUAGE)

# The rest of libkiln is in the program too.
library-room: $(filter $(BUILD)/pic/src/library/%,$(LIBRARY_OBJECTS))

lint:
	@scripts/need $(LINT_PACKAGES)
	@$(MAKE) BUILD=$(BUILD)/lint-gcc CC=gcc CFLAGS='-O2 -Werror' LTO= programs library-room
	@$(MAKE) BUILD=$(BUILD)/lint-clang CC=clang CFLAGS=-Werror LTO= programs library-room
	scripts/lint $(LANGUAGE) -I$(BUILD)/lint-gcc/generated

$(BUILD)/library-in-threads: $(BUILD)/obj/tests/library/works-in-threads.o \
    $(patsubst %.c,$(BUILD)/obj/%.o,$(filter src/library/%,$(SOURCES))) $(BUILD)/rooms.a
	$(LINK) $^ $(LIBRARIES) -o $@

# The sanitizer takes all threads to share their descriptors, so make's are not given their own.
check-threads:
	@scripts/need $(TEST_PACKAGES)
	@$(MAKE) -s BUILD=$(BUILD)/threads CC=gcc CFLAGS='-Og -g1 -fsanitize=thread' LTO= \
	    CPPFLAGS=-Dunshare=isatty $(addprefix $(BUILD)/threads/,bin/kiln library-in-threads)
	scripts/check-threads $(BUILD)/threads

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(BUILD)/obj/%.o)
READERS ?= $(filter-out harness scratch,$(FUZZ_SOURCES:tests/fuzz/%.c=%))
SECONDS ?= 60
# Nothing in an object names the checkout, so that several can share ccache's store.
FUZZ_CFLAGS := -O1 -gline-tables-only -fdebug-compilation-dir=. -DCHECK_ARENAS \
	-fsanitize=fuzzer-no-link,address,undefined
.SECONDARY: $(FUZZ_OBJECTS)
WRAPPED := file_read file_map open openat glob
$(BUILD)/fuzzers/makefile: WRAPPED += job_capture function_file function_expand

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/harness.o \
    $(BUILD)/obj/tests/fuzz/scratch.o $(BUILD)/rooms.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) $^ $(LIBRARIES) -o $@

fuzzers:
	@scripts/need $(FUZZ_PACKAGES)
	@CCACHE_NOHASHDIR=1 $(MAKE) -s BUILD=$(BUILD)/fuzz CC='ccache clang-14' CFLAGS='$(FUZZ_CFLAGS)' \
	    LTO= $(READERS:%=$(BUILD)/fuzz/fuzzers/%)

fuzz: fuzzers
	scripts/fuzz $(BUILD)/fuzz $(SECONDS) $(READERS)

bench:
	@scripts/need $(BENCH_PACKAGES)
	@$(MAKE) -s all
	python3 bench/run.py --build $(BUILD) $(SECTIONS)

# Through the environment a path may hold any character. Not every shell expands PREFIX=~/DIR.
install uninstall: export TARGET := $(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))

install: all
	@scripts/install $(BUILD) "$$TARGET" $(PROGRAMS) $(LIBRARY) $(DESCRIPTIONS)

uninstall:
	@for file in $(PROGRAMS) $(LIBRARY) $(DESCRIPTIONS); do rm -f "$$TARGET/$$file"; done
	rm -rf "$$TARGET/libexec/kiln" "$$TARGET/share/doc/kiln"

DEB_FOLDER ?= $(BUILD)
deb: all
	rm -rf $(DEB_FOLDER)/package $(DEB_FOLDER)/kiln_*.deb
	@scripts/install $(BUILD) $(DEB_FOLDER)/package/usr $(PROGRAMS) $(LIBRARY) $(DESCRIPTIONS)
	scripts/make-deb $(DEB_FOLDER)/package $(DEB_FOLDER) $(patsubst -l:%,%,$(filter -l:%,$(LIBRARIES)))

ROOT ?= $(BUILD)/root
without-gcc:
	@scripts/need $(BUILD_PACKAGES) autoconf automake debootstrap libtool
	@$(MAKE) deb
	scripts/without-gcc $(DEB_FOLDER)/kiln_*.deb $(ROOT) $(LIBRARY_PACKAGES)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(LIBRARY_OBJECTS:.o=.d) $(TRAINER_OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
