// Crashes on an input that holds a spell. It compares hashes, so neither an engine nor the binary's strings give that away.
// With -DKNOWN_WORD the spell is a string of the binary.
// With -DFRAMED an input is a length, a payload and its sum, and a right one of over 12 bytes crashes.

#include <stdint.h>
#include <stdlib.h>

#ifndef FRAMED
static uint64_t hash(const uint8_t *data, size_t size) {
    uint64_t sum = 0;
    while (size--) sum = sum * 257 + *data++;
    return sum;
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
#ifdef FRAMED
    if (size < 6 || data[0] != size - 5) return 0;
    uint32_t sum = 0, stored = 0;
    for (size_t at = 1; at < size - 4; at++) sum += data[at];
    for (size_t at = size - 4; at < size; at++) stored = stored << 8 | data[at];
    if (sum + 0x5EED0000 == stored && size > 12) abort();
#elif defined(KNOWN_WORD)
    static const char *volatile word = "abracadabra";
    for (size_t at = 0; at + 11 <= size; at++)
        if (hash(data + at, 11) == hash((const uint8_t *)word, 11)) abort();
#else
    // Of ["sesame",[
    for (size_t at = 0; at + 11 <= size; at++)
        if (hash(data + at, 11) == 0xd327661dde1d08a4u) abort();
#endif
    return 0;
}
