#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <subloop/net.h>

int sl_address_parse(const char *numeric, uint16_t port, sl_address *out) {
    if (!numeric || !out)
        return SL_EINVAL;
    *out = (sl_address){.port = port};
    if (inet_pton(AF_INET, numeric, out->bytes) == 1)
        return SL_OK;

    char bare[INET6_ADDRSTRLEN];
    size_t length = strlen(numeric);
    if (numeric[0] == '[' && numeric[length - 1] == ']' && length - 2 < sizeof bare) {
        memcpy(bare, numeric + 1, length - 2);
        bare[length - 2] = '\0';
        numeric = bare;
    }
    out->ipv6 = inet_pton(AF_INET6, numeric, out->bytes) == 1;
    return out->ipv6 ? SL_OK : SL_EINVAL;
}

sl_address_text sl_address_format(const sl_address *address) {
    sl_address_text out = {""};
    if (!address)
        return out;
    char host[INET6_ADDRSTRLEN];
    inet_ntop(address->ipv6 ? AF_INET6 : AF_INET, address->bytes, host, sizeof host);
    snprintf(out.text, sizeof out.text, address->ipv6 ? "[%s]:%u" : "%s:%u", host, address->port);
    return out;
}
