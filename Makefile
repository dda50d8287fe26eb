BUILD ?= build
CFLAGS ?= -O2 -g
KILN_CFLAGS := -std=gnu17 -D_GNU_SOURCE -Isrc -Wall -Wextra -fno-pie -pthread
SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
OBJECTS := $(SOURCES:src/%.c=$(BUILD)/obj/%.o)

$(BUILD)/libkiln.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(KILN_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
