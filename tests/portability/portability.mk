# The suite with other compilers, checkers, kernels and processors. Each takes SUITES and SKIP.
.PHONY: test-clang test-asan test-tsan test-valgrind test-old-kernel test-aarch64 test-digests

# That suite needs 500 MB by itself: too much to run under TSan, Valgrind or qemu.
TOO_LARGE := tests/scenario/test_limits

test-clang:
	$(MAKE) BUILD=$(BUILD)/clang CC=clang test

test-asan:
	$(MAKE) BUILD=$(BUILD)/asan CFLAGS='-O1 -g' SANITIZE=address,undefined test

# gcc's TSan has too few fibers, and slow ones. clang 14's fails its own checks in the workers that
# the command forks, so the suites about those are left out.
test-tsan:
	$(MAKE) BUILD=$(BUILD)/tsan CC=clang CFLAGS='-O1 -g' SANITIZE=thread \
		SKIP='$(SKIP) $(TOO_LARGE) tests/campaign/% tests/cli/%' test

VALGRIND := valgrind --quiet --error-exitcode=99 --leak-check=full --fair-sched=yes \
	--child-silent-after-fork=yes --suppressions=tests/portability/valgrind.supp
# These two fork workers, and do not end within two minutes under Valgrind.
TOO_SLOW := tests/campaign/test_search tests/campaign/test_workers
test-valgrind:
	$(MAKE) TEST_RUNNER='$(VALGRIND)' SKIP='$(SKIP) $(TOO_LARGE) $(TOO_SLOW)' test

OLD_KERNEL := $(BUILD)/tests/portability/old_kernel
$(OLD_KERNEL): $(BUILD)/obj/tests/portability/old_kernel.o $(SUPPORT_ARCHIVE) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $^ $(call package_libs,cmocka) $(SIM_LIBS) -o $@

test-old-kernel: $(OLD_KERNEL)
	$(MAKE) TEST_RUNNER=$(OLD_KERNEL) test

# ---- AArch64. Needs gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user ----

ARM := $(BUILD)/aarch64
ARM_ROOT := $(abspath $(ARM)/sysroot)
ARM_MAKE = QEMU_LD_PREFIX=$(ARM_ROOT) PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) \
	PKG_CONFIG_LIBDIR=$(ARM_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
	$(MAKE) BUILD=$(ARM) CC='aarch64-linux-gnu-gcc --sysroot=$(ARM_ROOT)' AR=aarch64-linux-gnu-ar

$(ARM)/sysroot.done:
	tests/portability/make-sysroot $(ARM_ROOT) $(LIBRARY_PACKAGES)
	touch $@

# Tests start programs through the scripts in $(ARM)/emulated.
.PHONY: aarch64
aarch64: $(ARM)/sysroot.done
	+$(ARM_MAKE) test-programs
	tests/portability/make-emulated $(ARM) $(ARM_ROOT)

# tests/cli/test_faults must adopt orphans, which qemu-user does not allow.
test-aarch64: aarch64 $(BUILD)/subloop
	+SUBLOOP_EMULATED=1 PATH="$(abspath $(ARM))/emulated/bin:$$PATH" $(ARM_MAKE) \
		TEST_RUNNER=qemu-aarch64 PROGRAMS_UNDER_TEST=$(ARM)/emulated \
		SKIP='$(SKIP) $(TOO_LARGE) tests/cli/test_faults' test
	tests/portability/compare-digests $(ARM)/digests $(BUILD)/subloop $(ARM)/emulated/subloop

# ---- One seed gives one digest ----

VARIANTS := gcc-O0 gcc-O2 clang-O0 clang-O2
.PHONY: $(VARIANTS:%=subloop-with-%)
$(VARIANTS:%=subloop-with-%): subloop-with-%:
	$(MAKE) BUILD=$(BUILD)/$* CC=$(word 1,$(subst -, ,$*)) CFLAGS=-$(word 2,$(subst -, ,$*)) \
		$(BUILD)/$*/subloop

test-digests: $(VARIANTS:%=subloop-with-%)
	tests/portability/compare-digests $(BUILD)/digests $(VARIANTS:%=$(BUILD)/%/subloop)
