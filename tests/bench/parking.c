/* The yardstick for a round trip on one core or under load: two threads that do nothing but park
 * and wake each other. */
#include <pthread.h>
#include <semaphore.h>

#include "bench/measure.h"

enum {
    ROUND_TRIPS = 30000
};

static sem_t there, back;

static void *answer(void *arg) {
    for (int i = 0; i < ROUND_TRIPS; i++)
        REQUIRE(sem_wait(&there) == 0 && sem_post(&back) == 0);
    return arg;
}

int main(void) {
    pthread_t other;
    REQUIRE(sem_init(&there, 0, 0) == 0 && sem_init(&back, 0, 0) == 0);
    REQUIRE(pthread_create(&other, NULL, answer, NULL) == 0);
    double start = wall_ns();
    for (int i = 0; i < ROUND_TRIPS; i++)
        REQUIRE(sem_post(&there) == 0 && sem_wait(&back) == 0);
    printf("roundtrip %.1f ns\n", (wall_ns() - start) / ROUND_TRIPS);
    return pthread_join(other, NULL);
}
