/* The libFuzzer target for scenario files. */
#include <stdint.h>
#include <stdlib.h>

#include "scenario/found.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (!survives(bytes, length))
        abort();
    return 0;
}
