# make             builds $(BUILD)/bin/kiln and a link to it for each tool
# make check       runs the tests, or with TESTS=tests/ROOM a part of them
#
# LTO= turns link-time optimisation off, which makes a rebuild quicker.

BUILD ?= build
CFLAGS ?= -O2 -g
LTO ?= -flto=auto
TESTS ?= tests
LLVM ?= /usr/lib/llvm-14

TOOLS := cc cpp as ld ar ranlib
LANGUAGE := -std=gnu17 -D_GNU_SOURCE -Isrc -I$(BUILD)/generated -Wall -Wextra
# A build starts the compiler thousands of times: a fixed address and no shared library but libc
# leave the dynamic linker next to nothing to do.
COMPILE := $(CC) $(LANGUAGE) -fno-pie -pthread $(LTO) $(CPPFLAGS) $(CFLAGS)
LINK := $(CC) -no-pie -pthread $(LTO) $(CFLAGS) $(LDFLAGS) -Wl,--unresolved-symbols=ignore-all
LIBRARIES := -l:libmpfr.a -l:libgmp.a -l:libxxhash.a

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
MAIN := $(BUILD)/obj/src/driver/main.o
UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
UNIT_TESTS := $(UNIT_SOURCES:tests/%.c=$(BUILD)/%)

.PHONY: all check test clean FORCE
.DELETE_ON_ERROR:
.SECONDARY: $(UNIT_OBJECTS)

all: $(BUILD)/bin/kiln $(TOOLS:%=$(BUILD)/bin/kiln-%)

$(BUILD)/bin/kiln: $(MAIN) $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/bin/kiln-%: | $(BUILD)/bin/kiln
	ln -sf kiln $@

$(BUILD)/libkiln.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c $(BUILD)/commands
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# Holds the commands in use, so that a change of compiler or flags rebuilds everything.
$(BUILD)/commands: export COMMANDS := $(COMPILE) $(LINK)
$(BUILD)/commands: FORCE
	@mkdir -p $(@D)
	@echo "$$COMMANDS" | cmp -s - $@ || echo "$$COMMANDS" > $@

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -lcmocka -o $@

check: test

test: all $(if $(filter tests tests/ tests/unit%,$(TESTS)),$(UNIT_TESTS))
	python3 $(LLVM)/build/utils/lit/lit.py -sv --no-progress-bar \
	    -Dbuild=$(abspath $(BUILD)) -Dllvm=$(LLVM) $(TESTS)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
