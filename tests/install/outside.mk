.PHONY: test-install
test-install:
	@tests/install/check-install
