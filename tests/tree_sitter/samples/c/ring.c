#include <stdio.h>
#define SIZE (1 << 4)

/* A ring of bytes. */
typedef struct { unsigned char data[SIZE]; int head, len; } Ring;

static int push(Ring *ring, const char *text) {
    for (; *text != '\0'; text++) {
        if (ring->len == SIZE) return -1; // full
        ring->data[(ring->head + ring->len++) % SIZE] = (unsigned char)*text;
    }
#ifdef TRACE
    printf("%d left\n", SIZE - ring->len);
#endif
    switch (ring->len) { case 0: return 0; default: break; }
    return ring->len > 8 ? 2 : 1;
}
