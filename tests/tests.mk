# Each tests/AREA/test_NAME.c is a cmocka program, linked with the other files of its folder and
# with tests/support. Tests run from the top folder, and find programs under $SUBLOOP_BUILD.
TEST_SOURCES := $(wildcard tests/*/test_*.c)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
test_helpers = $(call objects_of,$(filter-out $(TEST_SOURCES),$(wildcard tests/support/*.c $(1)*.c)))

$(BUILD)/obj/tests/%.o: INCLUDES = $(SIM_INCLUDES) -Itests

.SECONDEXPANSION:
$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $$(call test_helpers,$$(dir $$*)) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(ARCHIVES) $(TEST_LIBS) $(call package_libs,cmocka) $(SIM_LIBS) -o $@

.PHONY: test
test: $(TEST_PROGRAMS:%=%.run)

%.run: % all
	SUBLOOP_BUILD=$(BUILD) $(TEST_RUNNER) $<
