/* Events in words. Each `char *` is new, and may hold users' bytes as they are. */
#ifndef SUBLOOP_REPORT_PHRASE_H
#define SUBLOOP_REPORT_PHRASE_H

#include "report/model.h"

/* How an event or an arrow is drawn. */
enum mark {
    MARK_STEP,
    MARK_LOG,
    MARK_POST,
    MARK_RESULT,
    MARK_CANCEL,
    MARK_TIMEOUT,
    MARK_ERROR,
    MARK_SYNC,
    MARK_EDGE,
    MARKS,
    MARK_HIDDEN /* the runtime's own business, or told by the event beside it */
};

const char *mark_name(enum mark mark);
enum mark mark_of(const struct report *report, const sl_trace_event *event);

/* What cast_actor does, such as "waits for lock a". */
char *phrase_event(const struct report *report, const sl_trace_event *event);
/* The same for one wait. */
char *phrase_wait(const struct report *report, sl_wait_kind wait, sl_id object);
/* "ok", "ok 7", "cancelled" or "error WORD". */
char *phrase_state(const struct report *report, int status, int64_t value);
/* "file:line in function: step", of which any part may be missing; "" for NULL. */
char *phrase_place(const sl_place *place);
/* What held a thread: the function of its place, or else its task or job. Borrowed. */
const char *phrase_work(const struct report *report, const sl_trace_event *event);

#endif
