/* What a campaign found, as the caller of sl_test_run gets it. */
#ifndef SUBLOOP_HARNESS_TEST_RESULT_H
#define SUBLOOP_HARNESS_TEST_RESULT_H

#include "harness/settings.h"

sl_test_verdict test_result_fill(sl_test_result *out, const struct campaign_result *result,
                                 const struct test_settings *settings);
/* For a test that made no run. Takes `why`. */
void test_result_fill_unrun(sl_test_result *out, const char *name, char *why);

#endif
