$(BUILD)/obj/tests/cli/test_reports.o: EXTRA_FLAGS += $(call package_flags,libxml-2.0)

# These need GNU parallel, and actionlint.
.PHONY: test-parallel lint-workflows
test-parallel: $(BUILD)/subloop
	tests/cli/sharding-under-parallel $(BUILD)

ACTIONLINT ?= actionlint
lint-workflows:
	$(ACTIONLINT) .github/workflows/*.yml
