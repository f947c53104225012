#include "report/phrase.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/draft.h"

const char *mark_name(enum mark mark) {
    static const char *const names[MARKS] = {
        [MARK_STEP] = "step",     [MARK_LOG] = "log",       [MARK_POST] = "post",
        [MARK_RESULT] = "result", [MARK_CANCEL] = "cancel", [MARK_TIMEOUT] = "timeout",
        [MARK_ERROR] = "error",   [MARK_SYNC] = "sync",     [MARK_EDGE] = "edge",
    };
    return names[mark];
}

static enum mark mark_of_status(int status) {
    return status == SL_OK ? MARK_RESULT : status == SL_ECANCELED ? MARK_CANCEL : MARK_ERROR;
}

/* A wrapper, or the future of a submission. */
static bool is_runtimes_own(const struct entity *future) {
    return future->kind == SL_OBJECT_WRAPPER ||
           (future->kind == SL_OBJECT_SHARED_FUTURE && future->home);
}

static bool is_hidden(const struct report *report, const sl_trace_event *event) {
    const struct entity *object = cast_find(&report->cast, event->object);
    switch (event->kind) {
    case SL_TRACE_MADE:
        return is_runtimes_own(object) || object->kind == SL_OBJECT_VALUE;
    case SL_TRACE_ENDED:
        return object->kind == SL_OBJECT_WRAPPER;
    case SL_TRACE_CHAINED:
        return is_runtimes_own(cast_find(&report->cast, event->other));
    case SL_TRACE_TIMER_SET:
        return event->task && report_partner(report, event);
    case SL_TRACE_SCOPE_ENTERED:
        return object->kind == SL_OBJECT_TIMEOUT;
    case SL_TRACE_SCOPE_LEFT:
        return object->timed_out;
    case SL_TRACE_STUCK:
        return !event->task && (event->other || event->number == SL_WAIT_IDLE);
    default:
        return false;
    }
}

enum mark mark_of(const struct report *report, const sl_trace_event *event) {
    static const enum mark marks[SL_TRACE_KINDS] = {
        [SL_TRACE_UNRECEIVED] = MARK_ERROR,
        [SL_TRACE_CANCEL_REQUESTED] = MARK_CANCEL,
        [SL_TRACE_CANCEL_DELIVERED] = MARK_CANCEL,
        [SL_TRACE_CANCEL_INJECTED] = MARK_CANCEL,
        [SL_TRACE_CANCEL_SWALLOWED] = MARK_CANCEL,
        [SL_TRACE_TIMED_OUT] = MARK_TIMEOUT,
        [SL_TRACE_ACQUIRED] = MARK_SYNC,
        [SL_TRACE_RELEASED] = MARK_SYNC,
        [SL_TRACE_ACCESSED] = MARK_SYNC,
        [SL_TRACE_LOG] = MARK_LOG,
        [SL_TRACE_ASSERTION_FAILED] = MARK_ERROR,
        [SL_TRACE_FAULT] = MARK_ERROR,
        [SL_TRACE_EDGE_CASE] = MARK_EDGE,
        [SL_TRACE_STUCK] = MARK_ERROR,
        [SL_TRACE_LEAKED] = MARK_ERROR,
    };
    if (is_hidden(report, event))
        return MARK_HIDDEN;
    if (event->kind == SL_TRACE_ENDED)
        return mark_of_status(event->status);
    if (event->kind != SL_TRACE_POSTED)
        return marks[event->kind];
    if (event->number == SL_POST_RESULT)
        return MARK_RESULT;
    return event->number == SL_POST_CANCEL ? MARK_CANCEL : MARK_POST;
}

char *phrase_state(const struct report *report, int status, int64_t value) {
    struct subject *subject = report->source.subject;
    if (status == SL_OK)
        return value ? must_format("ok %" PRId64, value) : must_copy("ok");
    if (status == SL_ECANCELED)
        return must_copy("cancelled");
    const char *word = status < 0 ? sl_error_name(status) : NULL;
    if (!word && subject && subject->error_name)
        word = subject->error_name(subject, status);
    return word ? must_format("error %s", word) : must_format("error %d", status);
}

char *phrase_place(const sl_place *place) {
    if (!place)
        return must_copy("");
    struct draft draft;
    FILE *out = draft_begin(&draft);
    if (place->file)
        fprintf(out, "%s:%u", place->file, place->line);
    else
        fprintf(out, "line %u", place->line);
    if (place->function)
        fprintf(out, " in %s", place->function);
    if (place->text)
        fprintf(out, ": %s", place->text);
    return draft_end(&draft);
}

const char *phrase_work(const struct report *report, const sl_trace_event *event) {
    if (event->place && event->place->function)
        return event->place->function;
    if (event->task)
        return report_title(report, event->task);
    const sl_trace_event *job = report_partner(report, event);
    return job ? report_title(report, job->object) : "a callback";
}

char *phrase_wait(const struct report *report, sl_wait_kind wait, sl_id object) {
    static const struct {
        const char *alone, *before_object;
    } words[] = {
        [SL_WAIT_NONE] = {"is ready to run", NULL},
        [SL_WAIT_YIELD] = {"yields", NULL},
        [SL_WAIT_SLEEP] = {"sleeps", NULL},
        [SL_WAIT_FUTURE] = {"waits for a future", "waits for"},
        [SL_WAIT_FUTURES] = {"waits for futures", "waits for"},
        [SL_WAIT_REMOTE] = {"waits for another loop", "waits for"},
        [SL_WAIT_GROUP] = {"waits for its group", "waits for"},
        [SL_WAIT_PERMIT] = {"waits for a permit", "waits for"},
        [SL_WAIT_EVENT] = {"waits for an event", "waits for"},
        [SL_WAIT_CONDITION] = {"waits for a notify", "waits for"},
        [SL_WAIT_GET] = {"waits for an item", "waits for an item from"},
        [SL_WAIT_PUT] = {"waits for room", "waits for room in"},
        [SL_WAIT_LOOP_END] = {"waits for a loop to end", "waits for the end of"},
        [SL_WAIT_IO] = {"waits for I/O", "waits for"},
        [SL_WAIT_IDLE] = {"is idle", NULL},
        [SL_WAIT_BUSY] = {"is busy", NULL},
        [SL_WAIT_RESULT] = {"blocks on a future", "blocks on"},
        [SL_WAIT_MUTEX] = {"blocks on a mutex", "blocks on"},
        [SL_WAIT_THREADS] = {"waits for threads and jobs to end", "waits for the end of"},
    };
    const struct entity *entity = cast_find(&report->cast, object);
    if (!entity->id || entity->kind == SL_OBJECT_GROUP || !words[wait].before_object)
        return must_copy(words[wait].alone);
    return must_format("%s %s", words[wait].before_object, entity->title);
}

/* Takes both. */
static char *joined(char *first, const char *separator, char *second) {
    char *both = must_format("%s%s%s", first, separator, second);
    free(first);
    free(second);
    return both;
}

/* Takes `words`. */
static char *with_failure(const struct report *report, char *words, int status) {
    return status == SL_OK ? words : joined(words, ": ", phrase_state(report, status, 0));
}

static char *phrase_made(const struct report *report, const sl_trace_event *event) {
    const struct entity *made = cast_find(&report->cast, event->object);
    if (made->id == event->thread)
        return must_copy("starts");

    if (made->kind == SL_OBJECT_TASK)
        return must_format("%s %s", event->task ? "spawns" : "makes task", made->label);
    return must_format("%s %s", entity_is_thread(made) ? "starts" : "makes", made->title);
}

static char *phrase_posted(const struct report *report, const sl_trace_event *event) {
    static const struct {
        const char *alone, *before_object;
    } words[] = {
        [SL_POST_CALLBACK] = {"a callback", "a callback of"},
        [SL_POST_WORK] = {"a task", "task"},
        [SL_POST_RESULT] = {"a result", "the result of"},
        [SL_POST_CANCEL] = {"a cancel", "a cancel of"},
        [SL_POST_WAKE] = {"a wake-up", "a wake-up for"},
        [SL_POST_STOP] = {"a stop", "a stop for"},
    };
    const struct entity *about = cast_find(&report->cast, event->other);
    const char *loop = report_title(report, event->object);
    const char *refusal = event->status ? ", which refuses it" : "";
    if (!about->id)
        return must_format("posts %s to %s%s", words[event->number].alone, loop, refusal);
    return must_format("posts %s %s to %s%s", words[event->number].before_object, about->title,
                       loop, refusal);
}

static char *phrase_ended(const struct report *report, const sl_trace_event *event) {
    const struct entity *object = cast_find(&report->cast, event->object);
    const char *verb = event->kind == SL_TRACE_ENDED ? "ends" : "was never received";
    char *words = object->kind == SL_OBJECT_TASK ? must_copy(verb)
                                                 : must_format("%s %s", object->title, verb);
    return joined(words, ": ", phrase_state(report, event->status, event->number));
}

static char *phrase_cancel(const struct report *report, const sl_trace_event *event) {
    static const char *const causes[] = {
        [SL_CAUSE_CALL] = "",
        [SL_CAUSE_TIMEOUT] = ", whose timeout is due",
        [SL_CAUSE_GROUP] = ", for its group",
        [SL_CAUSE_SHUTDOWN] = ", to shut down",
        [SL_CAUSE_INJECTED] = ", as injected",
    };
    return must_format("cancels %s%s", report_title(report, event->object), causes[event->number]);
}

static char *phrase_suspended(const struct report *report, const sl_trace_event *event) {
    const sl_trace_event *timer = report_partner(report, event);
    if (timer)
        return must_format("sleeps until %s", report_time(report, timer->number).text);
    return phrase_wait(report, (sl_wait_kind)event->number, event->object);
}

static char *phrase_held(const struct report *report, const sl_trace_event *event) {
    struct time_text since = report_time(report, event->number);
    if (event->status == SL_WAIT_BUSY)
        return must_format("was busy since %s", since.text);
    if (event->status == SL_WAIT_THREADS)
        return must_format("waited since %s for the end of %s", since.text,
                           event->object ? report_title(report, event->object)
                                         : "threads and jobs");
    return must_format("was blocked since %s on %s", since.text,
                       report_title(report, event->object));
}

static char *phrase_acquired(const struct report *report, const sl_trace_event *event) {
    const char *lock = report_title(report, event->object);
    if (event->other == event->task || event->other == event->thread)
        return must_format("takes %s", lock);
    return must_format("hands %s to %s", lock, report_title(report, event->other));
}

static char *phrase_accessed(const struct report *report, const sl_trace_event *event) {
    const struct entity *object = cast_find(&report->cast, event->object);
    const char *verb = event->text ? event->text : "use";
    char *words = must_format("%s: %s", object->title, verb);
    if (event->status == SL_OK && (event->number || object->kind == SL_OBJECT_VAR)) {
        bool counts_bytes = object->kind == SL_OBJECT_SOCKET;
        words = joined(words, object->kind == SL_OBJECT_VAR ? " -> " : " ",
                       must_format("%" PRId64 "%s", event->number, counts_bytes ? " bytes" : ""));
    }
    return with_failure(report, words, event->status);
}

static char *phrase_scope(const struct report *report, const sl_trace_event *event) {
    const char *scope = sl_object_kind_name(cast_find(&report->cast, event->object)->kind);
    const char *verb = event->kind == SL_TRACE_SCOPE_ENTERED ? "opens a" : "leaves its";
    return with_failure(report, must_format("%s %s", verb, scope), event->status);
}

/* The kinds whose words are fixed, or end in the event's text or object. */
static char *phrase_plain(const struct report *report, const sl_trace_event *event) {
    static const struct {
        const char *start;
        bool names_object;
    } words[SL_TRACE_KINDS] = {
        [SL_TRACE_JOB_STARTED] = {"starts ", true},
        [SL_TRACE_THREAD_ENDED] = {"ends", false},
        [SL_TRACE_LOOP_CLOSING] = {"starts to shut down", false},
        [SL_TRACE_POSTS_TAKEN] = {"takes its posts", false},
        [SL_TRACE_CANCEL_DELIVERED] = {"receives the cancel", false},
        [SL_TRACE_CANCEL_INJECTED] = {"has a cancel injected", false},
        [SL_TRACE_CANCEL_SWALLOWED] = {"returns a value though it was cancelled", false},
        [SL_TRACE_RELEASED] = {"releases ", true},
        [SL_TRACE_LOG] = {"", false},
        [SL_TRACE_ASSERTION_FAILED] = {"fails an assertion: ", false},
        [SL_TRACE_FAULT] = {"meets an injected fault: ", false},
        [SL_TRACE_LEAKED] = {"never released: ", true},
    };
    const char *end =
        words[event->kind].names_object ? report_title(report, event->object) : event->text;
    return must_format("%s%s", words[event->kind].start, end ? end : "");
}

char *phrase_event(const struct report *report, const sl_trace_event *event) {
    switch (event->kind) {
    case SL_TRACE_MADE:
        return phrase_made(report, event);
    case SL_TRACE_POSTED:
        return phrase_posted(report, event);
    case SL_TRACE_RESUMED:
        if (cast_find(&report->cast, event->task)->started == event)
            return must_copy("starts");
        return with_failure(report, must_copy("resumes"), event->status);
    case SL_TRACE_SUSPENDED:
        return phrase_suspended(report, event);
    case SL_TRACE_ENDED:
    case SL_TRACE_UNRECEIVED:
        return phrase_ended(report, event);
    case SL_TRACE_CHAINED:
        return must_format("chains %s to %s", report_title(report, event->object),
                           report_title(report, event->other));
    case SL_TRACE_CANCEL_REQUESTED:
        return phrase_cancel(report, event);
    case SL_TRACE_TIMER_SET:
        return must_format("sets a %s for %s", event->object ? "timeout" : "timer",
                           report_time(report, event->number).text);
    case SL_TRACE_SCOPE_ENTERED:
    case SL_TRACE_SCOPE_LEFT:
        return phrase_scope(report, event);
    case SL_TRACE_TIMED_OUT:
        return must_format("times out; its deadline was %s",
                           report_time(report, event->number).text);
    case SL_TRACE_HELD:
        return phrase_held(report, event);
    case SL_TRACE_ACQUIRED:
        return phrase_acquired(report, event);
    case SL_TRACE_ACCESSED:
        return phrase_accessed(report, event);
    case SL_TRACE_MARK:
        return must_format("sometimes %s: %s", event->text, event->number ? "true" : "false");
    case SL_TRACE_EDGE_CASE:
        return must_format("edge case: %s", sl_edge_case_name((sl_edge_case)event->number));
    case SL_TRACE_STUCK:
        return joined(must_copy("at the end"), ", ",
                      phrase_wait(report, (sl_wait_kind)event->number, event->object));
    default:
        return phrase_plain(report, event);
    }
}
