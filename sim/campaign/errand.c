/* Single runs that the campaign needs beside its search: to shrink, to explain or to replay. */
#include <poll.h>
#include <stdlib.h>

#include "campaign/state.h"
#include "campaign/telling.h"
#include "util/memory.h"

bool campaign_bury(struct campaign *campaign, struct child *child, uint64_t first) {
    struct pulse last_pulse = *child->pulse;
    struct death death;
    int status = child_reap(child);
    char *error = child_explain_silence(campaign->runner, &last_pulse, status, &death);
    frames_free(&child->received);
    if (error) {
        /* The signal that interrupts the campaign may have gone to the whole group. */
        if (campaign_interrupted(campaign))
            free(error);
        else
            result_add_error(campaign->result, error);
        return false;
    }
    /* Its decisions went with it, as did all that it had seen of the earlier runs. */
    death.silent = true;
    struct batch_end batch = {.first = first};
    batch.counts.runs = last_pulse.run > first ? last_pulse.run - first : 0;
    struct subject uncounted = {.expected_findings = campaign->subject->expected_findings};
    batch_end_in_death(&child->received, &batch, &uncounted, &death, (struct part){0});
    free((char *)death.words);
    return true;
}

struct frames campaign_errand(struct campaign *campaign, const struct child_plan *plan,
                              sl_duration patience) {
    if (!campaign->isolated) {
        plan->body(campaign->runner, -1, plan->arg);
        return frames_take(&campaign->runner->frames);
    }
    struct child child;
    char *error = child_start(&child, campaign->runner, plan);
    if (error) {
        result_add_error(campaign->result, error);
        return (struct frames){0};
    }
    struct pollfd waiting = {.fd = child.socket, .events = POLLIN};
    while (poll(&waiting, 1, CHILD_POLL_MS) <= 0 || frames_receive(&child.received, child.socket))
        child_watch(&child, patience);

    struct frame answer;
    if (frames_find(&child.received, FRAME_NOTE, &answer) ||
        frames_find(&child.received, FRAME_END, &answer))
        child_reap(&child);
    else
        campaign_bury(campaign, &child, 0);
    return child.received;
}

static void tell(struct runner *runner, int socket, const void *telling) {
    (void)socket;
    runner_tell(runner, telling);
}

struct frames campaign_tell(struct campaign *campaign, const struct telling *telling,
                            sl_duration patience) {
    struct frames told =
        campaign_errand(campaign, &(struct child_plan){tell, telling, telling->counts}, patience);
    struct frame frame;
    for (size_t offset = 0; frames_next(&told, &offset, &frame);)
        if (frame.kind == FRAME_ERROR && part_text(frame.parts[0]))
            result_add_error(campaign->result, must_copy(part_text(frame.parts[0])));
    return told;
}
