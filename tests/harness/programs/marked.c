/* A test whose two marks can be left unmet by its argument, for sharding and reports. */
#include <stdlib.h>
#include <subloop/test.h>

static int draw(void *highest, sl_value *out) {
    (void)out;
    uint32_t drawn = sl_choose(4);
    sl_log("drew <%u>", drawn);
    sl_sometimes("low", drawn == 0);
    if (drawn == *(uint32_t *)highest)
        sl_sometimes("high", true);
    return SL_OK;
}

int main(int argc, char **argv) {
    uint32_t highest = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 3;
    sl_test test = {
        .name = "a/b", .main = draw, .state = &highest, .runs = 200, .sometimes = "high"};
    return (int)sl_test_run(&test, NULL);
}
