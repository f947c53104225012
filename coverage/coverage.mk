# `make coverage` measures the tests, the scenarios and a fuzz run, and fails below these figures.
LEAST_LINES := 95
LEAST_BRANCHES := 85

COVERED := $(BUILD)/covered
# Unoptimised and not inlined, so that each branch of the source is counted once.
COVERED_MAKE = $(MAKE) BUILD=$(COVERED) CC=gcc \
	CFLAGS='-O0 -g --coverage -fprofile-update=atomic -Dalways_inline='

.PHONY: coverage
coverage:
	@mkdir -p $(COVERED) && find $(COVERED) -name '*.gcda' -delete
	$(COVERED_MAKE) test test-scenarios test-harness-sanitizers
	coverage/report $(COVERED)/obj $(BUILD)/coverage $(LEAST_LINES) $(LEAST_BRANCHES)
