# `make test-docs PAGES=docs/tutorial.md` checks one page.
PAGES ?= $(wildcard README.md docs/*.md)

.PHONY: test-docs test-docs-code test-docs-reference
test-docs: test-docs-code test-docs-reference

test-docs-code: libraries
	@CC='$(CC) $(SANITIZER_FLAGS)' tests/docs/check-code $(BUILD) $(PAGES)

test-docs-reference: libraries $(BUILD)/subloop
	@tests/docs/check-reference $(BUILD)
