/* Times TCP echo on loopback: a Subloop server and a plain libuv one, in turns, against the same
 * client. It prints the medians of the time that a round trip takes, and of the processor time that
 * the server spends on one, which a busy machine disturbs less. */
#include <netinet/tcp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <subloop.h>
#include <unistd.h>
#include <uv.h>

enum {
    ROUNDS = 15,
    BUFFER_BYTES = 64 * 1024,
    MOST_CONNECTIONS = 256
};

struct workload {
    size_t connections, bytes, round_trips;
};

struct server {
    size_t connections; /* it ends when this many have come and gone */
    uint16_t port;
    sem_t listening;
};

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "bench_echo: could not %s\n", what);
    exit(EXIT_FAILURE);
}

/* ---- Subloop ---- */

static int echo(void *socket, sl_value *out) {
    (void)out;
    char buffer[BUFFER_BYTES];
    size_t count;
    int status;
    while ((status = sl_socket_read(socket, buffer, sizeof buffer, &count)) == SL_OK && count > 0)
        require(sl_socket_write(socket, buffer, count, NULL) == SL_OK, "write");
    sl_socket_close(socket);
    return status;
}

static int serve(void *arg, sl_value *out) {
    (void)out;
    struct server *server = arg;
    sl_socket *listener, *socket;
    sl_address address;
    require(sl_tcp_listen("127.0.0.1", 0, &listener) == SL_OK, "listen");
    require(sl_socket_local_address(listener, &address) == SL_OK, "learn the port");
    server->port = address.port;
    sem_post(&server->listening);

    sl_group group;
    sl_group_enter(&group);
    for (size_t i = 0; i < server->connections; i++) {
        require(sl_tcp_accept(listener, &socket) == SL_OK, "accept");
        require(sl_group_spawn(&group, echo, socket, NULL, NULL) == SL_OK, "start a task");
    }
    sl_socket_close(listener);
    return sl_group_exit(&group, SL_OK);
}

static void *run_subloop(void *server) {
    require(sl_run(serve, server, NULL) == SL_OK, "run the server");
    return NULL;
}

/* ---- libuv at its quickest: one buffer for all, and no write request ---- */

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)handle, (void)suggested;
    static char bytes[BUFFER_BYTES];
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    if (count < 0) {
        uv_close((uv_handle_t *)stream, free_handle);
    } else if (count > 0) {
        uv_buf_t reply = uv_buf_init(buffer->base, (unsigned)count);
        require(uv_try_write(stream, &reply, 1) == count, "write");
    }
}

static void on_connection(uv_stream_t *listener, int status) {
    struct server *server = listener->data;
    uv_tcp_t *socket = malloc(sizeof *socket);
    require(status == 0 && socket && uv_tcp_init(listener->loop, socket) == 0 &&
                uv_accept(listener, (uv_stream_t *)socket) == 0 && uv_tcp_nodelay(socket, 1) == 0 &&
                uv_read_start((uv_stream_t *)socket, lend_buffer, on_read) == 0,
            "accept");
    if (--server->connections == 0)
        uv_close((uv_handle_t *)listener, NULL);
}

static struct sockaddr_in loopback_at(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static void *run_libuv(void *arg) {
    struct server *server = arg;
    uv_loop_t loop;
    uv_tcp_t listener;
    struct sockaddr_in address = loopback_at(0);
    int length = sizeof address;
    require(uv_loop_init(&loop) == 0 && uv_tcp_init(&loop, &listener) == 0 &&
                uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) == 0 &&
                uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_connection) == 0 &&
                uv_tcp_getsockname(&listener, (struct sockaddr *)&address, &length) == 0,
            "listen");
    listener.data = server;
    server->port = ntohs(address.sin_port);
    sem_post(&server->listening);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return NULL;
}

/* ---- The client: blocking sockets, with one message under way on each ---- */

static int connect_to(uint16_t port) {
    struct sockaddr_in address = loopback_at(port);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    require(fd >= 0 && setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
                connect(fd, (struct sockaddr *)&address, sizeof address) == 0,
            "connect");
    return fd;
}

static void volley(const int *fds, const struct workload *load) {
    static char message[BUFFER_BYTES];
    for (size_t i = 0; i < load->connections; i++)
        require(send(fds[i], message, load->bytes, 0) == (ssize_t)load->bytes, "send");
    for (size_t i = 0; i < load->connections; i++)
        require(recv(fds[i], message, load->bytes, MSG_WAITALL) == (ssize_t)load->bytes, "receive");
}

static double nanoseconds_on(clockid_t clock) {
    struct timespec time;
    require(clock_gettime(clock, &time) == 0, "read a clock");
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void measure(void *(*run)(void *), const struct workload *load, double *wall, double *cpu) {
    struct server server = {.connections = load->connections};
    pthread_t thread;
    clockid_t server_clock;
    require(sem_init(&server.listening, 0, 0) == 0 &&
                pthread_create(&thread, NULL, run, &server) == 0 &&
                pthread_getcpuclockid(thread, &server_clock) == 0 &&
                sem_wait(&server.listening) == 0,
            "start the server");
    int fds[MOST_CONNECTIONS] = {0};
    for (size_t i = 0; i < load->connections; i++)
        fds[i] = connect_to(server.port);
    volley(fds, load);

    double began = nanoseconds_on(CLOCK_MONOTONIC), used = nanoseconds_on(server_clock);
    size_t done = 0;
    for (; done < load->round_trips; done += load->connections)
        volley(fds, load);
    *cpu = (nanoseconds_on(server_clock) - used) / (double)done;
    *wall = (nanoseconds_on(CLOCK_MONOTONIC) - began) / (double)done;

    for (size_t i = 0; i < load->connections; i++)
        close(fds[i]);
    pthread_join(thread, NULL);
    sem_destroy(&server.listening);
}

static int compare(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static void print_medians(double samples[2][ROUNDS]) {
    qsort(samples[0], ROUNDS, sizeof(double), compare);
    qsort(samples[1], ROUNDS, sizeof(double), compare);
    double subloop = samples[0][ROUNDS / 2], libuv = samples[1][ROUNDS / 2];
    printf("  %8.0f %8.0f %6.2f", subloop, libuv, subloop / libuv);
}

int main(void) {
    static const struct workload loads[] = {
        {1, 64, 4000}, {16, 64, 16000}, {MOST_CONNECTIONS, 64, 16000}, {16, 16384, 8000}};
    void *(*const servers[])(void *) = {run_subloop, run_libuv};
    printf("ns per round trip, median of %d; libuv %s\n", ROUNDS, uv_version_string());
    printf("%17s  %24s  %24s\n", "", "elapsed", "server's processor time");
    printf("connections bytes   Subloop    libuv  ratio   Subloop    libuv  ratio\n");
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) {
        double wall[2][ROUNDS], cpu[2][ROUNDS];
        for (size_t turn = 0; turn < (size_t)2 * ROUNDS; turn++) {
            size_t round = turn / 2, which = (turn + round) % 2; /* each goes first in turn */
            measure(servers[which], &loads[i], &wall[which][round], &cpu[which][round]);
        }
        printf("%11zu %5zu", loads[i].connections, loads[i].bytes);
        print_medians(wall);
        print_medians(cpu);
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
