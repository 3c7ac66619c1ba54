/* Prints how often the clock can be read in one second. */
#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec at;
    clock_gettime(CLOCK_MONOTONIC, &at);
    return at.tv_sec + at.tv_nsec / 1e9;
}

int main(void) {
    long count = 0;
    for (double end = now() + 1; now() < end;)
        count++;
    printf("%ld\n", count);
}
