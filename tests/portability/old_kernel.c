/* Usage: old_kernel PROGRAM [ARGUMENT...]
 * Runs a program as if on a kernel without MADV_GUARD_INSTALL. */
#include <stdio.h>
#include <unistd.h>

#include "support/platform.h"

int main(int argc, char **argv) {
    if (argc > 1 && refuse_guard_advice())
        execvp(argv[1], argv + 1);
    perror("old_kernel");
    return 2;
}
