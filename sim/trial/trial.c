#include "trial/trial.h"

#include "check/observers.h"
#include "seam/random.h"
#include "util/memory.h"

/* What can fail a run besides a finding. */
enum {
    FAILED_RULE = FINDING_KINDS,
    FAILED_FILE
};

static uint64_t signature_from(unsigned cause, uint64_t detail) {
    return hash_word(hash_word(0, cause), detail) | 1U;
}

void trial_add_finding(const struct subject *subject, struct verdict *verdict, enum finding kind,
                       uint64_t detail) {
    verdict->findings |= FINDING_BIT(kind);
    if (subject->expected_findings & FINDING_BIT(kind))
        return;
    verdict->failing |= FINDING_BIT(kind);
    verdict->signature = signature_from(kind, detail);
}

void trial_init(struct trial *trial, struct subject *subject, finding_set denied) {
    *trial =
        (struct trial){.subject = subject, .sim = must_have(simulator_new()), .denied = denied};
    checker_init(&trial->checker, false);
}

void trial_destroy(struct trial *trial) {
    checker_destroy(&trial->checker);
    simulator_free(trial->sim);
}

static ALWAYS_INLINE void judge(const struct trial *trial, struct checker *checker,
                                struct sim_ending ending, struct verdict *verdict) {
    struct subject *subject = trial->subject;
    struct conclusion conclusion = {0};
    subject->conclude(subject, ending, checker->cancel_injected, &conclusion);
    *verdict = (struct verdict){.ending = ending, .cancel_injected = checker->cancel_injected};

    if (UNLIKELY(conclusion.file_error)) {
        verdict->file_error = conclusion.file_error;
        verdict->signature = signature_from(FAILED_FILE, 0);
        return;
    }
    if (ending.halted == SL_EHALTED && !conclusion.findings) {
        verdict->abandoned = true;
        return;
    }
    verdict->outcome = conclusion.outcome;
    verdict->broken_rule = conclusion.broken_rule;
    verdict->findings = checker_finish(checker, ending) | conclusion.findings;
    verdict->edge_cases = checker->edge_cases;
    verdict->failing =
        verdict->findings & (FINDINGS_THAT_FAIL | trial->denied) & ~subject->expected_findings;
    if (UNLIKELY(verdict->failing))
        verdict->signature = checker_signature(checker, verdict->failing);
    else if (UNLIKELY(verdict->broken_rule))
        verdict->signature = signature_from(FAILED_RULE, verdict->broken_rule);
}

static ALWAYS_INLINE void add_observer(struct program *program, struct observer_pair *pair,
                                       const sl_observer *observer) {
    const sl_observer *others = program->options.observer;
    program->options.observer = others ? observers_join(pair, observer, others) : observer;
}

static ALWAYS_INLINE void simulate(struct trial *trial, struct chooser *chooser,
                                   const sl_observer *observer, struct verdict *verdict) {
    struct subject *subject = trial->subject;
    struct program program = {0};
    struct observer_pair pairs[2];

    subject->prepare(subject, &program, false);
    checker_reset(&trial->checker);
    add_observer(&program, &pairs[0], observer);
    add_observer(&program, &pairs[1], &trial->checker.observer);
    struct sim_ending ending = simulator_run(trial->sim, &program, chooser, &subject->settings);
    judge(trial, &trial->checker, ending, verdict);
}

void trial_run(struct trial *trial, struct chooser *chooser, struct verdict *verdict) {
    simulate(trial, chooser, trial->observer, verdict);
}

static const sl_observer *with_trace(struct observer_pair *pair, const struct trial *trial,
                                     struct trace *trace) {
    if (!trace)
        return trial->observer;
    trace->values = trial->subject->values;
    trace_reset(trace);
    return observers_join(pair, &trace->observer, trial->observer);
}

void trial_run_traced(struct trial *trial, struct chooser *chooser, struct trace *trace,
                      struct verdict *verdict) {
    struct observer_pair pair;
    simulate(trial, chooser, with_trace(&pair, trial, trace), verdict);
}

/* sl_run gives one status. These three are never a task's own. */
static struct sim_ending ending_of(int status) {
    bool halted = status == SL_EDEADLOCK || status == SL_ELIVELOCK || status == SL_EHALTED;
    return (struct sim_ending){.halted = halted ? status : SL_OK, .status = status};
}

void trial_run_on_threads(struct trial *trial, const struct real_run *real,
                          struct verdict *verdict) {
    struct program program = {0};
    struct observer_pair pairs[3];
    struct checker checker;

    checker_init(&checker, true);
    checker_reset(&checker);
    trial->subject->prepare(trial->subject, &program, true);
    program.options.detect_deadlock = true;
    if (real->time_scale > 0)
        program.options.time_scale = real->time_scale;
    add_observer(&program, &pairs[0], with_trace(&pairs[1], trial, real->trace));
    add_observer(&program, &pairs[2], &checker.observer);

    int status = real->run ? real->run(real->context, &program)
                           : sl_run(program.main, program.arg, &program.options);
    judge(trial, &checker, ending_of(status), verdict);
    checker_destroy(&checker);
}
