SOAK_OPERATIONS ?= 100000000
STRESS_OPERATIONS ?= 200000
SOAK := $(BUILD)/tests/soak/soak

$(SOAK): $(call objects_of,$(wildcard tests/soak/*.c)) $(RUNTIME_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(RUNTIME_LIBS) -o $@

.PHONY: soak stress stress-tsan
soak: $(SOAK)
	$< $(SOAK_OPERATIONS)

# On one core and two, idle and against a spinning thread for each core.
stress: $(SOAK)
	$< $(STRESS_OPERATIONS) 1 0 1
	$< $(STRESS_OPERATIONS) 2 0 2
	$< $(STRESS_OPERATIONS) 1 1 3
	$< $(STRESS_OPERATIONS) 2 2 4

stress-tsan:
	$(MAKE) BUILD=$(BUILD)/tsan CC=clang SANITIZE=thread STRESS_OPERATIONS=30000 stress
