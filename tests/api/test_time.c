/* The clock, busy time and chance. */
#include <subloop/sim.h>

#include "api/fixtures.h"

ON_BOTH(a_sleep_never_ends_early) {
    for (sl_duration duration = 1; duration <= 10 * BRIEF; duration *= 10) {
        sl_time start = sl_now();
        CHECK_OK(sl_sleep(duration));
        CHECK(sl_now() - start >= duration);
    }
}

ON_BOTH(busy_time_holds_the_loop, .story = "busy task") {
    SPAWN(.name = "task");
    sl_time start = sl_now();
    sl_busy(BRIEF);
    CHECK(sl_now() - start >= BRIEF);
    tell("busy");
    yield_times(1);
}

ON_SIMULATOR(only_sleep_busy_and_charge_take_virtual_time) {
    round_trip(new_loop("sub"));
    sl_busy(-5);
    sl_charge(0);
    CHECK_EQUAL(sl_now(), 0);
    CHECK_OK(sl_sleep(SL_SECONDS(2)));
    sl_busy(SL_MILLISECONDS(3));
    sl_charge(SL_MICROSECONDS(4));
    CHECK_EQUAL(sl_now(), 2003004000);
}

ON_THREADS(charge_takes_no_real_time) {
    sl_charge(AMPLE);
    CHECK(sl_now() < AMPLE);
}

ON_THREADS(a_time_scale_shortens_durations, .options.time_scale = 1e-6) {
    CHECK_OK(sl_sleep(AMPLE));
    CHECK(sl_now() >= AMPLE);
    sl_busy(AMPLE);
    CHECK(sl_now() >= 2 * AMPLE);
    CHECK_STATUS(sl_future_result(new_shared(), AMPLE, NULL), SL_ETIMEOUT);
    CHECK(sl_now() >= 3 * AMPLE);
}

TASK(be_busy) {
    sl_busy(SL_SECONDS(5));
    return SL_OK;
}

ON_SIMULATOR(threads_are_busy_side_by_side) {
    sl_future *a = start_thread(be_busy, NULL), *b = submit(new_loop("sub"), be_busy, NULL);
    CHECK_OK(sl_sleep(SL_SECONDS(1)));
    CHECK_EQUAL(sl_now(), SL_SECONDS(1));
    CHECK_OK(sl_gather(FUTURES(a, b), 2, NULL));
    CHECK_EQUAL(sl_now(), SL_SECONDS(5));
}

ON_BOTH(a_huge_duration_does_not_wrap_round) {
    CHECK_OK(sl_sleep(BRIEF));
    sl_future *sleeper = SPAWN(.sleeps = SL_FOREVER - 1);
    CHECK_OK(sl_sleep(BRIEF));
    CHECK_STATUS(state_of(sleeper), PENDING);
    CHECK_OK(WAIT_FOR(SL_FOREVER - 1, NULL, .sleeps = BRIEF));
}

static unsigned choices_seen, durations_seen;

TASK(draw) {
    for (int i = 0; i < 200; i++) {
        choices_seen |= 1U << sl_choose(3);
        durations_seen |= 1U << sl_duration_between(4, 6);
    }
    return SL_OK;
}

ON_THREADS(real_choices_reach_their_whole_range_and_no_more) {
    choices_seen = durations_seen = 0;
    CHECK_OK(draw(NULL, NULL));
    CHECK_EQUAL(choices_seen, 0x07);
    CHECK_EQUAL(durations_seen, 0x70);
}

OUTSIDE_A_RUN(simulated_choices_reach_their_whole_range_and_no_more) {
    choices_seen = durations_seen = 0;
    CHECK_OK(sl_sim_run(draw, NULL, NULL, 1));
    CHECK_EQUAL(choices_seen, 0x07);
    CHECK_EQUAL(durations_seen, 0x70);
}

ON_BOTH(a_choice_of_one_or_none_gives_the_lowest) {
    CHECK_EQUAL(sl_choose(1), 0);
    CHECK_EQUAL(sl_choose(0), 0);
    CHECK_EQUAL(sl_duration_between(9, 9), 9);
    CHECK_EQUAL(sl_duration_between(9, 2), 9);
}

TASK(draw_bits) {
    uint64_t ones = 0, zeros = 0;
    for (int i = 0; i < 100; i++) {
        uint64_t bits = sl_random();
        ones |= bits;
        zeros |= ~bits;
    }
    CHECK(ones == UINT64_MAX && zeros == UINT64_MAX);
    *out = sl_number((int64_t)sl_random());
    return SL_OK;
}

ON_BOTH(random_numbers_use_every_bit_and_differ_between_threads) {
    CHECK(number_from(spawn(draw_bits, NULL)) != number_from(start_thread(draw_bits, NULL)));
}

ON_BOTH(fault_points_are_off_unless_a_search_turns_them_on) {
    for (int i = 0; i < 20; i++)
        CHECK(!sl_fault("disk"));
}

int main(void) {
    return run_listed_tests("time");
}
