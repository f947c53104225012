#include "campaign/runner.h"

#include <stdlib.h>
#include <string.h>

#include "campaign/recheck.h"
#include "campaign/shard.h"
#include "seam/random.h"
#include "util/memory.h"

struct runner *runner_new(struct subject *subject, const struct campaign_options *options,
                          enum campaign_mode mode) {
    struct runner *runner = must_alloc(1, sizeof *runner);
    runner->subject = subject;
    runner->options = options;
    runner->mode = mode;
    runner->pulse = &runner->own_pulse;
    trial_init(&runner->trial, subject, options->denied);
    result_init_sets(runner->sets, subject, mode);
    return runner;
}

void runner_free(struct runner *runner) {
    if (!runner)
        return;
    if (runner->fuzzer)
        fuzzer_free(runner->fuzzer);
    if (runner->explorer)
        explorer_free(runner->explorer);
    for (size_t i = 0; i < COUNT_OF(runner->traces); i++)
        if (runner->traces[i])
            trace_free(runner->traces[i]);
    for (size_t i = 0; i < SET_KINDS; i++)
        distinct_free(&runner->sets[i]);
    id_table_free(&runner->signatures);
    frames_free(&runner->frames);
    trial_destroy(&runner->trial);
    free(runner);
}

struct trace *runner_trace(struct runner *runner, size_t trace) {
    if (!runner->traces[trace])
        runner->traces[trace] = trace_new();
    return runner->traces[trace];
}

static struct part latest_decisions(const struct runner *runner) {
    const struct simulator *sim = runner->trial.sim;
    return (struct part){sim->decisions, sim->decision_count * sizeof *sim->decisions};
}

static struct part counters_of(const struct subject *subject) {
    return (struct part){subject->counters, subject->counter_count * sizeof *subject->counters};
}

static struct note note_of(const struct verdict *verdict, uint64_t run) {
    struct note note;
    memset(&note, 0, sizeof note); /* the padding is sent too */
    note.run = run;
    note.outcome = mix64(verdict->outcome);
    note.signature = verdict->signature;
    note.findings = verdict->findings;
    note.failing = verdict->failing;
    note.has_outcome = !verdict->abandoned && !verdict->file_error &&
                       !(verdict->findings & FINDING_BIT(FINDING_NONDETERMINISM));
    note.invalid = verdict->file_error != NULL;
    return note;
}

static COLD void put_seen(struct runner *runner, enum distinct_set set, uint64_t hash) {
    struct seen seen;
    memset(&seen, 0, sizeof seen);
    seen.run = runner->batch.counts.runs;
    seen.hash = hash;
    seen.set = set;
    frames_put(&runner->frames, &(struct frame){FRAME_SEEN, {{&seen, sizeof seen}}});
}

static ALWAYS_INLINE void see(struct runner *runner, enum distinct_set set, uint64_t hash) {
    if (UNLIKELY(distinct_add(&runner->sets[set], hash)))
        put_seen(runner, set, hash);
}

static char *outcome_text(struct subject *subject) {
    json_t *json = must_have(subject->outcome_json(subject));
    char *text = must_have(json_dumps(json, 0));
    json_decref(json);
    return text;
}

static bool is_new_failure(struct runner *runner, uint64_t signature) {
    uint32_t known = runner->signatures.count;
    return signature && known < RESULT_MAX_FAILURES &&
           id_table_add(&runner->signatures, signature) > known;
}

/* For the few runs that fail, or show an outcome or a finding for the first time. */
static COLD void consider(struct runner *runner, const struct verdict *verdict, bool new_outcome,
                          const char *words) {
    struct note note = note_of(verdict, runner->batch.counts.runs);
    bool listed = new_outcome && runner->outcomes_listed < result_outcome_limit(runner->mode);
    bool to_replay = is_new_failure(runner, verdict->signature) ||
                     (verdict->findings & ~runner->findings) ||
                     (listed && runner->options->saves_outcomes);
    runner->findings |= verdict->findings;
    runner->outcomes_listed += listed;
    if (verdict->signature && !note.invalid)
        runner->batch.counts.failing++;
    if (note.invalid ||
        (verdict->signature && runner->mode == CAMPAIGN_FUZZ && !runner->options->keep_going))
        runner->batch.stops = true;

    if (new_outcome && !listed)
        put_seen(runner, SET_OUTCOMES, note.outcome);
    if (!listed && !to_replay && !note.invalid)
        return;
    char *json = listed && note.has_outcome ? outcome_text(runner->subject) : NULL;
    frames_put(&runner->frames,
               &(struct frame){FRAME_NOTE,
                               {{&note, sizeof note},
                                text_part(json),
                                text_part(note.invalid ? verdict->file_error : words),
                                to_replay ? latest_decisions(runner) : (struct part){0}}});
    free(json);
}

static ALWAYS_INLINE void count_bits(uint64_t *counts, uint64_t bits) {
    for (; bits; bits &= bits - 1)
        counts[__builtin_ctzll(bits)]++;
}

static ALWAYS_INLINE void count(struct runner *runner, const struct verdict *verdict,
                                const char *words) {
    struct run_counts *counts = &runner->batch.counts;
    bool new_outcome = false;
    counts->runs++;
    count_bits(counts->findings, verdict->findings);
    count_bits(counts->edge_cases, verdict->edge_cases);
    if (LIKELY(!verdict->abandoned && !verdict->file_error && !words)) {
        uint64_t outcome = mix64(verdict->outcome);
        see(runner, SET_ORDERS, hash_word(0, runner->trial.sim->order));
        if (runner->subject->counts_outcomes && !verdict->cancel_injected)
            see(runner, SET_JUDGED_OUTCOMES, outcome);
        new_outcome = distinct_add(&runner->sets[SET_OUTCOMES], outcome);
    }
    if (UNLIKELY(new_outcome || verdict->signature || (verdict->findings & ~runner->findings)))
        consider(runner, verdict, new_outcome, words);
}

void runner_count(struct runner *runner, const struct verdict *verdict, const char *words) {
    count(runner, verdict, words);
}

void runner_begin_batch(struct runner *runner, uint64_t first) {
    struct subject *subject = runner->subject;
    memset(&runner->batch, 0, sizeof runner->batch);
    runner->batch.first = first;
    if (subject->counter_count)
        memset(subject->counters, 0, counters_of(subject).size);
}

static void put_end(struct frames *frames, const struct batch_end *batch,
                    const struct subject *subject) {
    frames_put(frames, &(struct frame){FRAME_END, {{batch, sizeof *batch}, counters_of(subject)}});
}

void runner_end_batch(struct runner *runner) {
    put_end(&runner->frames, &runner->batch, runner->subject);
}

/* Looking ahead shows when the last run that was allowed is also the last that is needed. */
static ALWAYS_INLINE void look_ahead(struct runner *runner) {
    if (!runner->explorer)
        return;
    runner->next_to_explore = explorer_next(runner->explorer);
    runner->batch.exhausted = !runner->next_to_explore;
}

static COLD void make_run_twice(struct runner *runner, struct chooser *chooser) {
    struct verdict verdict;
    struct witness witness = run_witnessed(runner, chooser, 0, WITNESS_ROOM, &verdict);
    look_ahead(runner);
    char *difference = verdict.signature ? NULL : recheck(runner, &witness, &verdict);
    runner_count(runner, &verdict, difference);
    free(difference);
}

static ALWAYS_INLINE void make_run(struct runner *runner, uint64_t index) {
    const struct campaign_options *options = runner->options;
    uint64_t number = shard_run_number(options->shard_index, options->shard_count, index);
    struct chooser *chooser =
        runner->explorer ? runner->next_to_explore : fuzzer_chooser(runner->fuzzer, number);
    runner->pulse->run = index;
    if (options->untrusted && UNLIKELY(recheck_is_due(index, runner->trial.sim->steps))) {
        make_run_twice(runner, chooser);
        return;
    }
    struct verdict verdict;
    runner->pulse->activity = IN_A_RUN;
    trial_run(&runner->trial, chooser, &verdict);
    runner->pulse->activity = BETWEEN_RUNS;
    look_ahead(runner);
    count(runner, &verdict, NULL);
}

static void prepare_search(struct runner *runner) {
    if (runner->mode == CAMPAIGN_FUZZ && !runner->fuzzer)
        runner->fuzzer = fuzzer_new(&runner->options->fuzz);
    if (runner->mode == CAMPAIGN_EXPLORE && !runner->explorer) {
        runner->explorer = explorer_new(&runner->options->explore);
        runner->next_to_explore = explorer_next(runner->explorer);
    }
}

void runner_serve(struct runner *runner, const struct request *request) {
    struct batch_end *batch = &runner->batch;
    uint64_t index = request->first;
    prepare_search(runner);
    runner_begin_batch(runner, index);
    do
        make_run(runner, index++);
    while (index < request->end && !batch->stops && !batch->exhausted &&
           coarse_now() < request->until);
    if (runner->explorer)
        batch->gaps = explorer_gaps(runner->explorer);
}

void runner_attempt(struct runner *runner, struct chooser *chooser) {
    struct verdict verdict;
    runner_begin_batch(runner, 0);
    runner->pulse->activity = IN_A_RUN;
    trial_run(&runner->trial, chooser, &verdict);
    runner->pulse->activity = BETWEEN_RUNS;
    struct note note = note_of(&verdict, 1);
    frames_put(&runner->frames, &(struct frame){FRAME_NOTE, {{&note, sizeof note}}});
}

void batch_end_in_death(struct frames *frames, struct batch_end *batch,
                        const struct subject *subject, const struct death *death,
                        struct part decisions) {
    struct verdict verdict = {.abandoned = true};
    trial_add_finding(subject, &verdict, death->kind, death->detail);
    struct note note = note_of(&verdict, ++batch->counts.runs);
    note.hung = death->hung;
    note.unlogged = death->silent;
    batch->counts.findings[death->kind]++;
    batch->counts.failing += verdict.signature != 0;
    batch->died = true;
    frames_put(frames,
               &(struct frame){FRAME_NOTE,
                               {{&note, sizeof note}, {0}, text_part(death->words), decisions}});
    put_end(frames, batch, subject);
}

void runner_dies(struct runner *runner, const struct death *death) {
    batch_end_in_death(&runner->frames, &runner->batch, runner->subject, death,
                       latest_decisions(runner));
}
