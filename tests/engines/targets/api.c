// Tests the C API. The argument is a dictionary that holds "xyzzy". This file is valid as C and as C++.

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "gmut.h"

#define TEXT(literal) (const uint8_t *)(literal), sizeof(literal) - 1

static bool error_mentions(const char *words) { return strstr(gmut_last_error(), words) != NULL; }

static bool holds(gmut_bytes bytes, const char *word) {
    for (size_t at = 0; at + strlen(word) <= bytes.len; at++)
        if (memcmp(bytes.data + at, word, strlen(word)) == 0) return true;
    return false;
}

static void parsing_tells_where_an_input_goes_wrong(const gmut_grammar *json) {
    gmut_parser *parser = gmut_parser_new(json);
    gmut_parse_result good = gmut_parse(parser, TEXT("[1, {\"a\": null}]"));
    assert(good.outcome == GMUT_OUTCOME_WHOLE && good.parsed_len == 16 && good.error_offset == SIZE_MAX);
    gmut_parse_result bad = gmut_parse(parser, TEXT("[1, ?]"));
    assert(bad.outcome == GMUT_OUTCOME_PARTIAL && bad.parsed_len < 6 && bad.error_offset == 4);
    assert(gmut_parse(parser, NULL, 0).outcome == GMUT_OUTCOME_PARTIAL);
    gmut_parser_free(parser);
}

static void outputs_can_be_fed_back_and_stay_valid(const gmut_grammar *json) {
    gmut_parser *parser = gmut_parser_new(json);
    gmut_mutator *mutator = gmut_mutator_new(json, NULL);
    assert(gmut_learn(mutator, TEXT("[\"from the corpus\"]")));
    bool used_corpus = false, used_donor = false;
    gmut_bytes output = gmut_generate(mutator, 200);
    for (int step = 0; step < 3000; step++) {
        output = step % 4 ? gmut_mutate(mutator, output.data, output.len, 200)
                          : gmut_crossover(mutator, output.data, output.len, TEXT("[\"from the donor\"]"), 200);
        assert(output.data && output.len > 0 && output.len <= 200);
        assert(gmut_parse(parser, output.data, output.len).outcome == GMUT_OUTCOME_WHOLE);
        used_corpus |= holds(output, "from the corpus");
        used_donor |= holds(output, "from the donor");
    }
    assert(used_corpus && used_donor);
    gmut_mutator_free(mutator);
    gmut_parser_free(parser);
}

static void options_take_effect(const gmut_grammar *json, const char *dictionary) {
    gmut_mutator_options options = {7, 50, dictionary, NULL};
    gmut_mutator *first = gmut_mutator_new(json, &options);
    options.seed = 8;
    gmut_mutator *second = gmut_mutator_new(json, &options);
    gmut_parser *parser = gmut_parser_new(json);
    assert(gmut_reseed(second, 7));
    for (int step = 0; step < 20; step++) {
        gmut_bytes a = gmut_generate(first, 100), b = gmut_generate(second, 100);
        assert(a.data && a.len == b.len && memcmp(a.data, b.data, a.len) == 0);
    }
    int broken = 0, with_word = 0;
    for (int step = 0; step < 1000; step++) {
        gmut_bytes output = gmut_mutate(first, TEXT("{\"key\": \"value\"}"), 100);
        broken += gmut_parse(parser, output.data, output.len).outcome != GMUT_OUTCOME_WHOLE;
        with_word += holds(output, "xyzzy");
    }
    assert(broken > 200 && broken < 700 && with_word > 0);
    gmut_parser_free(parser);
    gmut_mutator_free(second);
    gmut_mutator_free(first);
}

static void a_grammar_loads_from_memory_and_may_be_freed_first(void) {
    gmut_file file = {"pets.json", TEXT("[[\"PET\", \"cat or {DOG}\"], [\"DOG\", \"dog\"]]")};
    gmut_load_options options = {"DOG", 2, NULL, NULL, NULL};
    gmut_grammar *grammar = gmut_grammar_load_memory(&file, 1, &options);
    gmut_mutator *mutator = gmut_mutator_new(grammar, NULL);
    gmut_grammar_free(grammar);
    gmut_bytes output = gmut_generate(mutator, 100);
    assert(output.len == 5 && memcmp(output.data + 2, "dog", 3) == 0);
    assert(!gmut_generate(mutator, 4).data);
    gmut_mutator_free(mutator);
}

static void rules_rewrite_and_fix(void) {
    gmut_file files[] = {
        {"g.abnf", TEXT("string = length \":\" text\nlength = 1*DIGIT\ntext = 1*ALPHA\n")},
        {"g.rules", TEXT("string.length := decimal(size(string.text)); shout: string.text `hi` => `HELLO`;")},
    };
    gmut_grammar *grammar = gmut_grammar_load_memory(files, 2, NULL);
    gmut_mutator_options options = {0, 0, NULL, "tweak=0"};
    gmut_mutator *mutator = gmut_mutator_new(grammar, &options);
    gmut_parser *parser = gmut_parser_new(grammar);
    int shouts = 0;
    for (int step = 0; step < 200; step++) shouts += holds(gmut_mutate(mutator, TEXT("2:hi"), 50), "5:HELLO");
    assert(shouts > 0 && gmut_usage(mutator, "shout").edits >= (uint64_t)shouts && gmut_usage(mutator, "tweak").edits == 0);
    assert(gmut_parse(parser, TEXT("7:abc")).broken_rules == 1 && holds(gmut_fix(mutator, TEXT("7:abc")), "3:abc"));
    gmut_parser_free(parser);
    gmut_mutator_free(mutator);
    gmut_grammar_free(grammar);
}

static void failures_are_explained(const gmut_grammar *json) {
    assert(!gmut_grammar_load("missing.json", NULL) && error_mentions("missing.json"));
    gmut_file file = {"bad.json", TEXT("[[\"A\", \"a\"],\n\0oops")};
    assert(!gmut_grammar_load_memory(&file, 1, NULL) && error_mentions("bad.json:2"));
    assert(!gmut_grammar_load_memory(&file, 0, NULL) && error_mentions("count"));
    assert(!gmut_grammar_load(NULL, NULL) && error_mentions("`name_or_path` is NULL"));
    assert(!gmut_mutator_new(NULL, NULL) && error_mentions("`grammar` is NULL"));
    assert(!gmut_mutate(NULL, TEXT("1"), 10).data && error_mentions("`mutator` is NULL"));
    assert(gmut_parse(NULL, TEXT("1")).outcome == GMUT_OUTCOME_FAILED && error_mentions("`parser` is NULL"));
    gmut_mutator_options options = {0, 101, NULL, NULL};
    assert(!gmut_mutator_new(json, &options) && error_mentions("invalid_percent"));
    gmut_mutator *mutator = gmut_mutator_new(json, NULL);
    assert(!gmut_learn(mutator, NULL, 3) && error_mentions("`data` is NULL"));
    gmut_mutator_free(mutator);
    gmut_mutator_free(NULL);
    gmut_parser_free(NULL);
    gmut_grammar_free(NULL);
}

int main(int argc, char **argv) {
    assert(argc == 2 && !*gmut_last_error());
    gmut_grammar *json = gmut_grammar_load("json", NULL);
    assert(json);
    parsing_tells_where_an_input_goes_wrong(json);
    outputs_can_be_fed_back_and_stay_valid(json);
    options_take_effect(json, argv[1]);
    a_grammar_loads_from_memory_and_may_be_freed_first();
    rules_rewrite_and_fix();
    failures_are_explained(json);
    gmut_grammar_free(json);
    puts("passed");
}
