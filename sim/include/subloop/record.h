/* Records a run on real threads, and replays it under the simulator with findings and a timeline.
 * A recording holds the order of the threads' choice points, and each clock read and random draw.
 * Whatever else the program reads, such as files, must be the same when it is replayed. */
#ifndef SUBLOOP_RECORD_H
#define SUBLOOP_RECORD_H

#include <subloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The verdicts have the numbers of the command's exit statuses. */
typedef enum sl_record_verdict {
    SL_RECORD_OK,
    SL_RECORD_FAILED, /* the replayed run has a finding that fails it */
    SL_RECORD_REFUSED /* a bad argument or file, or a run that cannot be recorded or does not fit */
} sl_record_verdict;

typedef struct sl_record_result {
    int status;     /* what sl_run gave, or SL_EHALTED if the program did not run to its end */
    char *findings; /* of a replay: the kinds found, such as "deadlock,lost_result"; or "" */
    char *text;     /* for people: why it was refused, or a replay's log and findings; or "" */
} sl_record_result;

/* Outside any run. sl_run, which also writes a recording to `path`, whole or not at all. If `path`
 * cannot be written the program does not start. A run that uses sockets, descriptors or signals, or
 * is called by a thread that Subloop did not start, goes on to its end but is not recorded.
 * Without a `result`, the text goes to standard error. */
SL_API SL_MUST_CHECK sl_record_verdict sl_record(sl_task_fn main_task, void *arg,
                                                 const sl_run_options *options, const char *path,
                                                 sl_record_result *result);

/* Only `path` is required. */
typedef struct sl_replay_options {
    const char *path;  /* of the recording */
    const char *html;  /* where to write the timeline */
    const char *trace; /* where to write it in the Chrome trace format */
    bool verbose;      /* the text tells every event, and not only the log */
} sl_replay_options;

/* Outside any run. Makes the recorded run again, once, under the simulator and in this process.
 * Without a `result`, the text goes to standard error. */
SL_API SL_MUST_CHECK sl_record_verdict sl_replay(sl_task_fn main_task, void *arg,
                                                 const sl_run_options *options,
                                                 const sl_replay_options *replay,
                                                 sl_record_result *result);

SL_API void sl_record_result_free(sl_record_result *result);

#ifdef __cplusplus
}
#endif

#endif
