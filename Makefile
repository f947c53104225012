# All output goes to $(BUILD). Give another folder for another compiler or other flags:
#   make BUILD=build/asan SANITIZE=address,undefined test
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)

# Expanded late, so that `make deps` can install them first.
package_flags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))
package_libs = $(shell $(PKG_CONFIG) --libs $(1))
RUNTIME_LIBS = $(call package_libs,libuv) -pthread
SIM_LIBS = $(call package_libs,yaml-0.1 jansson) -lm $(RUNTIME_LIBS)

# runtime/ cannot see sim/.
RUNTIME_INCLUDES := -Iruntime/include -Iruntime
SIM_INCLUDES := $(RUNTIME_INCLUDES) -Isim/include -Isim
INCLUDES = $(SIM_INCLUDES)
$(BUILD)/obj/runtime/%.o: INCLUDES = $(RUNTIME_INCLUDES)

# Pairing up the stores of a linked list stalls the loads that follow. Stack switches do not keep
# x86's shadow stack, so no object may claim to.
TUNING := -fno-tree-slp-vectorize -fcf-protection=none
LANGUAGE := -std=c11 -D_GNU_SOURCE
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) -fPIC -fvisibility=hidden \
	-fno-semantic-interposition $(TUNING) -pthread $(SANITIZER_FLAGS) $(CFLAGS) $(EXTRA_FLAGS)
LINK = $(CC) $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS)

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
RUNTIME_OBJECTS := $(call objects_of,$(wildcard runtime/*/*.c))
COMMAND_OBJECTS := $(call objects_of,$(wildcard sim/cli/*.c))
SIM_OBJECTS := $(filter-out $(COMMAND_OBJECTS),$(call objects_of,$(wildcard sim/*/*.c)))

# The project's own programs link these, in which internal functions can still be reached.
RUNTIME_ARCHIVE := $(BUILD)/obj/runtime.a
SIM_ARCHIVE := $(BUILD)/obj/sim.a
ARCHIVES := $(SIM_ARCHIVE) $(RUNTIME_ARCHIVE)

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/subloop

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(RUNTIME_ARCHIVE): $(RUNTIME_OBJECTS)
$(SIM_ARCHIVE): $(SIM_OBJECTS)
$(ARCHIVES):
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/subloop: $(COMMAND_OBJECTS) $(ARCHIVES)
	$(LINK) $^ $(SIM_LIBS) -o $@

clean:
	rm -rf $(BUILD)

# Each part of the project keeps its own rules beside its files.
include tests/tests.mk
include $(filter-out tests/tests.mk,$(wildcard */*.mk */*/*.mk .ci/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
