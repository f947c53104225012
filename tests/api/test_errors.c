/* The names and texts of errors. */
#include <limits.h>
#include <string.h>

#include "api/fixtures.h"

OUTSIDE_A_RUN(the_names_that_scenarios_use_are_fixed) {
    CHECK_TEXT(sl_error_name(SL_OK), "ok");
    CHECK_TEXT(sl_error_name(SL_ECANCELED), "cancelled");
    CHECK_TEXT(sl_error_name(SL_ETIMEOUT), "timeout");
    CHECK_TEXT(sl_error_name(SL_ECLOSED), "closed");
    CHECK_TEXT(sl_error_name(SL_ESTATE), "invalid_state");
    CHECK_TEXT(sl_error_name(SL_EWRONGLOOP), "wrong_loop");
    CHECK_TEXT(sl_error_name(SL_EWOULDDEADLOCK), "would_deadlock");
    CHECK_TEXT(sl_error_name(SL_EASSERTION), "assertion");
    CHECK_TEXT(sl_error_name(1), "user_error");
    CHECK_TEXT(sl_error_name(INT_MAX), "user_error");
}

OUTSIDE_A_RUN(each_code_has_a_word_and_a_text_of_its_own) {
    for (int code = 1; code >= SL_EIO - 1; code--) {
        const char *name = sl_error_name(code);
        CHECK(*name && name[strspn(name, "abcdefghijklmnopqrstuvwxyz_")] == '\0');
        for (int other = 1; other > code; other--) {
            CHECK(strcmp(name, sl_error_name(other)) != 0);
            CHECK(strcmp(sl_error_text(code), sl_error_text(other)) != 0);
        }
    }
    CHECK_TEXT(sl_error_name(INT_MIN), sl_error_name(SL_EIO - 1));
    CHECK_TEXT(sl_error_text(INT_MIN), sl_error_text(SL_EIO - 1));
}

OUTSIDE_A_RUN(running_out_of_stacks_names_the_kernels_limit) {
    assert_contains(sl_error_text(SL_ENOSTACK), "vm.max_map_count");
}

int main(void) {
    return run_listed_tests("errors");
}
