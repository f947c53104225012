# `make lint` needs clang-format, clang-tidy and shellcheck. `make FILE.c.tidy` checks one file.
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

CODE_FOLDERS := runtime sim scenarios tests coverage docs .ci
C_FILES = $(shell find $(wildcard $(CODE_FOLDERS)) -name '*.[ch]' | sort)
SHELL_FILES = $(shell grep -rlE -m1 '^\#!.*(/| )(ba)?sh$$' $(wildcard $(CODE_FOLDERS)) \
	--exclude='*.md' --exclude='*.c' | sort)
TIDY_FLAGS = $(LANGUAGE) $(SIM_INCLUDES) -Itests $(CPPFLAGS) $(WARNINGS) \
	$(call package_flags,libxml-2.0)

.PHONY: lint lint-format lint-shell lint-tidy format
lint: lint-format lint-shell lint-tidy

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-shell:
	shellcheck $(SHELL_FILES)

lint-tidy: $(addsuffix .tidy,$(filter %.c,$(C_FILES)))

%.c.tidy: %.c
	@echo "clang-tidy $<"
	@$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics

format:
	$(CLANG_FORMAT) -i $(C_FILES)
