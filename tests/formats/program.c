#include "formats/program.h"

#include <inttypes.h>
#include <subloop/test.h>

/* Another thread can come between the read and the write. */
static int add_one(void *counter, sl_value *out) {
    int64_t count = 0;
    (void)out;
    SL_ASSERT_OK(sl_var_read(counter, &count));
    sl_busy(sl_duration_between(SL_MILLISECONDS(5), SL_MILLISECONDS(6)));
    return sl_var_write(counter, count + 1);
}

int stored_program(void *arg, sl_value *out) {
    sl_var *counter = NULL;
    sl_loop *sub = NULL;
    sl_future *adders[2];
    int64_t count = 0;
    (void)arg, (void)out;
    SL_ASSERT_OK(sl_var_new("counter", 0, &counter));
    SL_ASSERT_OK(sl_loop_start("sub", &sub));
    SL_ASSERT_OK(sl_submit(sub, add_one, counter, NULL, &adders[0]));
    SL_ASSERT_OK(sl_execute(add_one, counter, NULL, &adders[1]));
    SL_ASSERT_OK(sl_gather(adders, 2, NULL));
    sl_charge(SL_MILLISECONDS(1));
    SL_ASSERT_OK(sl_var_read(counter, &count));
    /* One at a time, as compilers evaluate arguments in different orders. */
    sl_time now = sl_now();
    uint32_t option = sl_choose(9);
    uint64_t bits = sl_random();
    sl_log("drew %" PRIu64 " and %" PRIu32 " at %" PRId64, bits, option, now);
    if (count != 2)
        SL_FAIL("the count is %" PRId64, count);
    return SL_OK;
}
