/* Preloaded, it makes every file lock fail with LOCK_ERROR, as on Lustre mounted without flock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>

enum { GET_LOCK = 5, SET_LOCK = 6, AWAIT_LOCK = 7 }; /* Linux's F_GETLK, F_SETLK and F_SETLKW */

static int refuse(void) {
    errno = LOCK_ERROR;
    return -1;
}

int flock(int file, int operation) { return refuse(); }
int lockf(int file, int operation, long length) { return refuse(); }
int lockf64(int file, int operation, long length) { return refuse(); }

int fcntl(int file, int command, void *argument) {
    if (command == GET_LOCK || command == SET_LOCK || command == AWAIT_LOCK) return refuse();
    return ((int (*)(int, int, void *))dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
}

int fcntl64(int file, int command, void *argument) { return fcntl(file, command, argument); }
