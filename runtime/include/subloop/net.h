/* TCP, waiting on descriptors, and Ctrl-C. The same calls run on real sockets and, under the
 * simulator, on the network of subloop/simnet.h. The comments follow subloop.h.
 *
 * A socket belongs to the loop that made it: from any other, a call gives SL_EWRONGLOOP. Tasks that
 * read, write or accept on one socket at the same time take turns in arrival order, a whole call
 * each. When a loop ends its connections are closed, but their handles must still be. */
#ifndef SUBLOOP_NET_H
#define SUBLOOP_NET_H

#include <poll.h>
#include <subloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Addresses ---- */

typedef struct sl_address {
    uint8_t bytes[16]; /* in network order; IPv4 has the first four */
    uint32_t zone;     /* the interface of a link-local IPv6 address, or 0 */
    uint16_t port;
    bool ipv6;
} sl_address;

typedef struct sl_address_text {
    char text[72];
} sl_address_text;

/* Any thread. Reads "192.0.2.1", "2001:db8::1" or "[2001:db8::1]"; SL_EINVAL for anything else. */
SL_API SL_MUST_CHECK int sl_address_parse(const char *numeric, uint16_t port, sl_address *out);
/* Any thread. "192.0.2.1:80" or "[2001:db8::1]:80"; "" for NULL. */
SL_API sl_address_text sl_address_format(const sl_address *address);

/* Task; suspends unless `host` is numeric. Stores from 1 to `capacity` addresses, best first, or
 * fails with SL_ENOHOST. A cancel ends the wait at once. */
SL_API SL_MUST_CHECK int sl_resolve(const char *host, uint16_t port, sl_address *addresses,
                                    size_t capacity, size_t *count);

/* ---- TCP ---- */

typedef struct sl_socket sl_socket;

/* On a loop. Listens at a numeric address: "0.0.0.0" is all of IPv4, and "::" all of IPv6. Port 0
 * picks a free one, which sl_socket_local_address tells. */
SL_API SL_MUST_CHECK int sl_tcp_listen(const char *numeric, uint16_t port, sl_socket **out);
/* Task; suspends until a connection has come. One that fails has taken none. */
SL_API SL_MUST_CHECK int sl_tcp_accept(sl_socket *listener, sl_socket **out);
/* Task; suspends. Resolves `host` and tries its addresses in turn. If all fail, it gives
 * SL_EREFUSED if any did, and otherwise the first error. */
SL_API SL_MUST_CHECK int sl_tcp_connect(const char *host, uint16_t port, sl_socket **out);
/* Task; suspends. */
SL_API SL_MUST_CHECK int sl_tcp_connect_address(const sl_address *address, sl_socket **out);

/* Task; suspends until there is something to read. *count is from 1 to `capacity`, or 0 at the end
 * of the stream. One that fails has taken no byte, and a reset never looks like the end. */
SL_API SL_MUST_CHECK int sl_socket_read(sl_socket *socket, void *buffer, size_t capacity,
                                        size_t *count);
/* Task; suspends until all is written. *written (optional) is how much went, also on failure. A
 * peer that has gone gives SL_EPIPE or SL_ERESET, and never a signal. */
SL_API SL_MUST_CHECK int sl_socket_write(sl_socket *socket, const void *bytes, size_t size,
                                         size_t *written);
/* On its loop. Ends the stream that the peer reads. Writes then fail with SL_EPIPE, waiting ones
 * too; reads go on. */
SL_API SL_MUST_CHECK int sl_socket_shutdown(sl_socket *socket);

/* Any thread. They stay readable after a reset. A listener has no peer: SL_EINVAL. */
SL_API SL_MUST_CHECK int sl_socket_local_address(sl_socket *socket, sl_address *out);
SL_API SL_MUST_CHECK int sl_socket_peer_address(sl_socket *socket, sl_address *out);

/* On its loop. Frees the socket from this loop: it then belongs to the next one that uses it.
 * SL_ESTATE while a task is in a call on it. */
SL_API SL_MUST_CHECK int sl_socket_detach(sl_socket *socket);

/* Any thread; from another than its loop's, it is posted there. Closes the socket and gives up the
 * handle. Tasks in a call on it get SL_ECLOSED. What was written is still delivered, unless bytes
 * from the peer are left unread: then TCP resets the connection. Accepts NULL. */
SL_API void sl_socket_close(sl_socket *socket);
/* The same, but always with a reset. */
SL_API void sl_socket_abort(sl_socket *socket);

/* ---- Other descriptors, and signals ---- */

/* Task; always suspends. Waits as poll(2) does and fills in each `revents`, or gives SL_ETIMEOUT
 * after `limit`. It changes nothing about the descriptors. SL_EUNSUPPORTED in the simulator. */
SL_API SL_MUST_CHECK int sl_poll(struct pollfd *descriptors, size_t count, sl_duration limit);

/* On a loop. Until this loop ends, SIGINT or SIGTERM stops it as sl_loop_stop does: for the main
 * loop, that cancels the main task and shuts the program down in order. The same signal again ends
 * the process at once. An ignored signal stays ignored, and in the simulator none ever comes.
 * SL_ESTATE if another loop of the process has asked already. */
SL_API SL_MUST_CHECK int sl_stop_on_interrupt(void);

#ifdef __cplusplus
}
#endif

#endif
