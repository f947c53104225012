# `make test-mutants MUTANTS=cancel-beats-result` tries one bug.
MUTANT_SUITES ?= tests/api/%

.PHONY: test-mutants test-mutants-apply
test-mutants:
	@tests/mutants/catch-bugs $(BUILD) '$(MUTANT_SUITES)' $(MUTANTS)

# Only that each bug still applies to the source.
test-mutants-apply:
	@for name in $$(tests/mutants/plant tests/mutants/bugs); do \
		tests/mutants/plant tests/mutants/bugs $$name /dev/null >/dev/null || exit; \
	done
