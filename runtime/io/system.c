/* Between the system's errors and addresses, and ours. */
#include <errno.h>
#include <string.h>

#include "io/endpoint.h"

int status_of_errno(int error) {
    switch (error) {
    case ECONNREFUSED:
        return SL_EREFUSED;
    case ECONNRESET:
    case ECONNABORTED:
    case ENOTCONN:
        return SL_ERESET;
    case EPIPE:
        return SL_EPIPE;
    case ENETUNREACH:
    case ENETDOWN:
    case EHOSTUNREACH:
    case EHOSTDOWN:
    case EADDRNOTAVAIL:
    case EAFNOSUPPORT:
    case ETIMEDOUT: /* TCP gave up. SL_ETIMEOUT would pass for the caller's own limit */
        return SL_EUNREACHABLE;
    case EADDRINUSE:
        return SL_EADDRINUSE;
    case EMFILE:
    case ENFILE:
        return SL_ENOFILES;
    case ENOMEM:
    case ENOBUFS:
    case ENOSPC:
        return SL_ENOMEM;
    case EACCES:
    case EPERM:
        return SL_EACCESS;
    case EINVAL:
    case EFAULT:
        return SL_EINVAL;
    default:
        return SL_EIO;
    }
}

socklen_t address_to_system(const sl_address *address, union socket_address *out) {
    if (address->ipv6) {
        out->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6,
                                        .sin6_port = htons(address->port),
                                        .sin6_scope_id = address->zone};
        memcpy(&out->v6.sin6_addr, address->bytes, sizeof out->v6.sin6_addr);
        return sizeof out->v6;
    }
    out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(address->port)};
    memcpy(&out->v4.sin_addr, address->bytes, sizeof out->v4.sin_addr);
    return sizeof out->v4;
}

sl_address address_from_system(const struct sockaddr *address) {
    sl_address ours = {.ipv6 = address->sa_family == AF_INET6};
    if (ours.ipv6) {
        const struct sockaddr_in6 *v6 = (const void *)address;
        memcpy(ours.bytes, &v6->sin6_addr, sizeof v6->sin6_addr);
        ours.port = ntohs(v6->sin6_port);
        ours.zone = v6->sin6_scope_id;
    } else {
        const struct sockaddr_in *v4 = (const void *)address;
        memcpy(ours.bytes, &v4->sin_addr, sizeof v4->sin_addr);
        ours.port = ntohs(v4->sin_port);
    }
    return ours;
}
