# Each tests/AREA/test_NAME.c is a cmocka program, linked with the other files of its folder and
# with tests/support. Tests run from the top folder, and find programs under $SUBLOOP_BUILD.
TEST_SOURCES := $(wildcard tests/*/test_*.c)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
SUPPORT_ARCHIVE := $(BUILD)/obj/support.a
test_helpers = $(call objects_of,$(filter-out $(TEST_SOURCES),$(wildcard $(1)*.c)))

# Only a suite that hangs should meet this.
TEST_SECONDS ?= 300
PROGRAMS_UNDER_TEST = $(BUILD)

$(BUILD)/obj/tests/%.o: INCLUDES = $(SIM_INCLUDES) -Itests

$(SUPPORT_ARCHIVE): $(call test_helpers,tests/support/)
	rm -f $@ && $(AR) rcs $@ $^

.SECONDEXPANSION:
$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $$(call test_helpers,$$(dir $$*)) \
		$(SUPPORT_ARCHIVE) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(SUPPORT_ARCHIVE) $(ARCHIVES) $(TEST_LIBS) \
		$(call package_libs,cmocka) $(SIM_LIBS) -o $@

# SUITES and SKIP are patterns, such as tests/api/% or %/test_chain.
SUITES ?= %
CHOSEN_SUITES := $(filter-out $(SKIP),$(filter $(SUITES),$(TEST_SOURCES:.c=)))

.PHONY: test test-programs
test-programs: all $(CHOSEN_SUITES:%=$(BUILD)/%)
test: $(CHOSEN_SUITES:%=$(BUILD)/%.run)

%.run: % all
	@SUBLOOP_BUILD=$(PROGRAMS_UNDER_TEST) tests/run-suite $(TEST_SECONDS) $(TEST_RUNNER) $<

# Every scenario must pass, and between them they must reach each of the runtime's edge cases.
# Status 3 is for those with a range of durations, which `explore` can only sample.
.PHONY: test-scenarios
test-scenarios: $(BUILD)/subloop
	$< explore scenarios --runs 20000 --out $(BUILD)/failures || [ $$? = 3 ]
	$< fuzz scenarios --fail-under 100 --out $(BUILD)/failures --lcov $(BUILD)/scenarios.info
