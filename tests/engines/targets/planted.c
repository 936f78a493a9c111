// A strict JSON parser with a planted bug: it aborts on a valid document whose arrays and objects alternate too deeply.
// Built with -DPASSWORD, it aborts instead on a word in a string, which only its comparison gives away.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_GMUT
#include "gmut.h"
#endif

enum { FATAL_ALTERNATIONS = 6, MAX_DEPTH = 120 };

static const uint8_t *at, *end;
static int most_alternations;
static bool saw_password;

static bool eat(char wanted) { return at < end && *at == wanted && at++; }

static bool eat_between(uint8_t low, uint8_t high) { return at < end && *at >= low && *at <= high && at++; }

static bool word(const char *letters) {
    while (*letters && eat(*letters)) letters++;
    return !*letters;
}

static void spaces(void) {
    while (eat(' ') || eat('\t') || eat('\n') || eat('\r')) {}
}

static bool digits(void) {
    const uint8_t *start = at;
    while (eat_between('0', '9')) {}
    return at > start;
}

static bool number(void) {
    eat('-');
    if (!eat('0') && !digits()) return false;
    if (eat('.') && !digits()) return false;
    if (!eat('e') && !eat('E')) return true;
    if (!eat('+')) eat('-');
    return digits();
}

static bool escape(void) {
    if (!eat('u')) return eat('"') || eat('\\') || eat('/') || eat('b') || eat('f') || eat('n') || eat('r') || eat('t');
    for (int i = 0; i < 4; i++)
        if (!eat_between('0', '9') && !eat_between('a', 'f') && !eat_between('A', 'F')) return false;
    return true;
}

static void check_password(const uint8_t *text, size_t len) {
#ifdef PASSWORD
    char copy[64] = {0};
    memcpy(copy, text, len < sizeof copy ? len : sizeof copy - 1);
    saw_password |= strstr(copy, "correct_horse_battery") != NULL;
#endif
}

static bool string(void) {
    if (!eat('"')) return false;
    const uint8_t *start = at;
    while (!eat('"'))
        if (eat('\\') ? !escape() : !eat_between(0x20, 0xff)) return false;
    check_password(start, at - 1 - start);
    return true;
}

static bool value(char parent_close, int depth, int alternations);

static bool container(char close, int depth, int alternations) {
    if (alternations > most_alternations) most_alternations = alternations;
    spaces();
    if (eat(close)) return true;
    do {
        spaces();
        if (close == '}') {
            if (!string()) return false;
            spaces();
            if (!eat(':')) return false;
        }
        if (!value(close, depth + 1, alternations)) return false;
    } while (eat(','));
    return eat(close);
}

static bool value(char parent_close, int depth, int alternations) {
    spaces();
    if (at == end || depth > MAX_DEPTH) return false;
    bool valid;
    switch (*at) {
    case '[': valid = eat('[') && container(']', depth, alternations + (parent_close != ']')); break;
    case '{': valid = eat('{') && container('}', depth, alternations + (parent_close != '}')); break;
    case '"': valid = string(); break;
    case 't': valid = word("true"); break;
    case 'f': valid = word("false"); break;
    case 'n': valid = word("null"); break;
    default: valid = number();
    }
    spaces();
    return valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    at = data, end = data + size, most_alternations = 0, saw_password = false;
    if (!value(0, 0, 0) || at != end) return 0;
#ifdef PASSWORD
    most_alternations = 0;
#endif
    if (saw_password || most_alternations >= FATAL_ALTERNATIONS) {
        fputs("the planted bug\n", stderr);
        abort();
    }
    return 0;
}
