# What the build, the tests and coverage need. .ci/run installs the heavier tools.
LIBRARY_PACKAGES := libuv1-dev libyaml-dev libjansson-dev libxml2-dev libhttp-parser-dev \
	liburiparser-dev libcmocka-dev
PACKAGES := gcc libc6-dev pkg-config lcov $(LIBRARY_PACKAGES)

.PHONY: deps
deps:
	@.ci/install-packages $(PACKAGES)

# Make brings its makefiles up to date before any goal, so in `make -j deps test` nothing is
# compiled until the packages are there. It does that even under -n, which must install nothing.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
ifeq ($(findstring n,$(firstword -$(MAKEFLAGS))),)
.ci/deps.mk: | deps
endif
endif
