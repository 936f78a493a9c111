// Tests counting through the C API.

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "gmut.h"

#define TEXT(literal) (const uint8_t *)(literal), sizeof(literal) - 1

static bool error_mentions(const char *words) { return strstr(gmut_last_error(), words) != NULL; }

static bool same(const char *found, const char *wanted) { return found && strcmp(found, wanted) == 0; }

static gmut_counter *counter_for(const char *abnf, size_t max_len) {
    gmut_file file = {"g.abnf", (const uint8_t *)abnf, strlen(abnf)};
    gmut_grammar *grammar = gmut_grammar_load_memory(&file, 1, NULL);
    gmut_counter *counter = gmut_counter_new(grammar, max_len);
    gmut_grammar_free(grammar);
    return counter;
}

static void numbers_of_any_size_cross_the_interface(void) {
    const char *last = "1606938044258990275541962092341162602522202993782792835301375";
    gmut_counter *counter = counter_for("bits = *BIT", 200);
    assert(same(gmut_count(counter, 200, 200), "1606938044258990275541962092341162602522202993782792835301376"));
    gmut_bytes ones = gmut_text_at(counter, 200, 200, last);
    assert(ones.len == 200 && !memchr(ones.data, '0', ones.len));
    assert(same(gmut_index(counter, 200, 200, ones.data, ones.len), last));
    assert(same(gmut_index(counter, 0, 3, TEXT("101")), "12"));
    assert(gmut_text_at(counter, 0, 3, "0").data && gmut_text_at(counter, 0, 3, "0").len == 0);

    char first[200];
    assert(gmut_counter_reseed(counter, 7));
    memcpy(first, gmut_sample(counter, 200, 200).data, 200);
    assert(memcmp(first, gmut_sample(counter, 200, 200).data, 200) != 0);
    assert(gmut_counter_reseed(counter, 7));
    assert(memcmp(first, gmut_sample(counter, 200, 200).data, 200) == 0);
    gmut_counter_free(counter);
}

static bool list_up_to_12_bytes(const uint8_t *data, size_t len, void *list) {
    strcat(strncat(list, (const char *)data, len), " ");
    return strlen(list) < 12;
}

static void enumerating_starts_anywhere_and_stops_when_told(void) {
    gmut_counter *counter = counter_for("e = e \"+\" e / \"1\"", 9);
    char list[64] = "";
    assert(gmut_enumerate(counter, 0, 9, "1", false, list_up_to_12_bytes, list) && same(list, "1+1 1+1+1 1+1+1 "));
    *list = 0;
    assert(gmut_enumerate(counter, 3, 5, "0", true, list_up_to_12_bytes, list) && same(list, "1+1 1+1+1 "));
    gmut_counter_free(counter);
}

static void failures_are_explained(void) {
    assert(!counter_for("bits = *BIT", SIZE_MAX) && error_mentions("limit of 10000 bytes"));
    gmut_counter *counter = counter_for("pairs = 1*(2BIT)", 4);
    assert(same(gmut_count(counter, 3, 3), "0"));
    assert(!gmut_sample(counter, 3, 3).data && error_mentions("2 and 4"));
    assert(!gmut_count(counter, 0, 5) && error_mentions("up to 4 bytes"));
    assert(!gmut_count(counter, 4, 2) && error_mentions("backwards"));
    assert(!gmut_text_at(counter, 2, 2, "4").data && error_mentions("the last is 3"));
    assert(!gmut_text_at(counter, 2, 2, "-1").data && error_mentions("whole number"));
    assert(!gmut_text_at(counter, 2, 2, NULL).data && error_mentions("`index` is NULL"));
    assert(!gmut_index(counter, 2, 2, TEXT("12")) && error_mentions("no derivation"));
    assert(!gmut_enumerate(counter, 2, 2, "0", false, NULL, NULL) && error_mentions("`visit` is NULL"));
    assert(!gmut_count(NULL, 0, 0) && error_mentions("`counter` is NULL"));
    gmut_counter_free(counter);
    gmut_counter_free(NULL);
}

int main(void) {
    numbers_of_any_size_cross_the_interface();
    enumerating_starts_anywhere_and_stops_when_told();
    failures_are_explained();
    puts("passed");
}
