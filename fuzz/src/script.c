// Runs a script of calls to the C API. grammars/c_api.abnf describes it: a call is a letter, a number, and text up to
// a bar. Handles are NULL until they are made, and again once they are freed.

#define _GNU_SOURCE
#define GMUT_NO_LINK
#include <assert.h>
#include <gmut.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const BUILT_INS[] = {"json", "url", "http", "png", "no-such", NULL};
static const char *const FILE_NAMES[] = {"g.abnf", "g.json", "G.g4", "g.py", NULL};

typedef struct {
    gmut_grammar *grammar;
    gmut_mutator *mutator;
    gmut_parser *parser;
    gmut_counter *counter;
    // The mutator's last output, which the header allows as its next input.
    gmut_bytes last;
} Handles;

#define PICK(names, number) names[(number) % (sizeof names / sizeof *names)]

// A failure has a message.
static void *checked(void *result) {
    assert(result || *gmut_last_error());
    return result;
}

static void keep(Handles *handles, gmut_bytes output, size_t least, size_t most) {
    assert(!checked((void *)output.data) || (least <= output.len && output.len <= most));
    handles->last = output;
}

static bool visit_few(const uint8_t *data, size_t len, void *left) {
    assert(data && len <= 8);
    return --*(int *)left > 0;
}

static void new_mutator(Handles *handles, size_t number, const char *dictionary, const char *operators) {
    gmut_mutator_options options = {number, (uint8_t)number, dictionary, operators};
    gmut_mutator_free(handles->mutator);
    handles->mutator = checked(gmut_mutator_new(handles->grammar, number ? &options : NULL));
    handles->last = (gmut_bytes){0};
}

static void call(Handles *handles, char letter, size_t number, const char *text, size_t len) {
    const uint8_t *data = len ? (const uint8_t *)text : NULL;
    gmut_bytes input = len ? (gmut_bytes){data, len} : handles->last;
    size_t least = number > 0, shortest = number / 10 % 10, longest = number % 10;
    switch (letter) {
    case 'G':
    case 'F': {
        gmut_load_options options = {.start = letter == 'G' && len ? text : NULL, .prefix = number / 100};
        gmut_file file = {PICK(FILE_NAMES, number), data, len};
        gmut_grammar_free(handles->grammar);
        handles->grammar = checked(letter == 'G' ? gmut_grammar_load(PICK(BUILT_INS, number), &options)
                                                 : gmut_grammar_load_memory(&file, number != 99, &options));
        break;
    }
    case 'M': new_mutator(handles, number, NULL, len ? text : NULL); break;
    case 'D': {
        char path[32];
        int file = memfd_create("dictionary", 0);
        assert(write(file, text, len) == (ssize_t)len);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        new_mutator(handles, number, path, NULL);
        close(file);
        break;
    }
    case 'P':
        gmut_parser_free(handles->parser);
        handles->parser = checked(gmut_parser_new(handles->grammar));
        break;
    case 'C':
        gmut_counter_free(handles->counter);
        handles->counter = checked(gmut_counter_new(handles->grammar, number % 8));
        break;
    case 'g': keep(handles, gmut_generate(handles->mutator, number), 0, number); break;
    case 'm': keep(handles, gmut_mutate(handles->mutator, input.data, input.len, number), least, number); break;
    case 'x': {
        gmut_bytes donor = handles->last;
        keep(handles, gmut_crossover(handles->mutator, input.data, input.len, donor.data, donor.len, number), least,
             number);
        break;
    }
    case 'f': keep(handles, gmut_fix(handles->mutator, input.data, input.len), 0, SIZE_MAX); break;
    case 'l': assert(gmut_learn(handles->mutator, input.data, input.len) == (handles->mutator != NULL)); break;
    case 'r':
        assert(gmut_reseed(handles->mutator, number) == (handles->mutator != NULL));
        assert(gmut_counter_reseed(handles->counter, number) == (handles->counter != NULL));
        break;
    case 'u': assert(gmut_usage(handles->mutator, text).finds <= gmut_usage(handles->mutator, text).edits); break;
    case 'p': {
        gmut_parse_result result = gmut_parse(handles->parser, input.data, input.len);
        assert((result.outcome == GMUT_OUTCOME_FAILED) == !handles->parser);
        assert(result.parsed_len <= input.len && (result.error_offset <= input.len || result.error_offset == SIZE_MAX));
        break;
    }
    case 'c': checked((void *)gmut_count(handles->counter, shortest, longest)); break;
    case 'i': checked((void *)gmut_index(handles->counter, shortest, longest, input.data, input.len)); break;
    case 'e': gmut_enumerate(handles->counter, shortest, longest, len ? text : NULL, number > 99, visit_few, &(int){8}); break;
    case 't':
    case 's': {
        gmut_bytes found = letter == 't' ? gmut_text_at(handles->counter, shortest, longest, text)
                                         : gmut_sample(handles->counter, shortest, longest);
        if (checked((void *)found.data)) {
            assert(shortest <= found.len && found.len <= longest);
            assert(gmut_index(handles->counter, shortest, longest, found.data, found.len));
        }
        break;
    }
    }
}

void run_script(const uint8_t *data, size_t len) {
    Handles handles = {0};
    char *script = calloc(len + 1, 1), *end = script + len;
    memcpy(script, data, len);
    for (char *next = script; next < end;) {
        char *bar = memchr(next, '|', end - next), *text = next + 1;
        bar = bar ? bar : end;
        *bar = 0;
        size_t number = 0;
        while (text < bar && *text >= '0' && *text <= '9') number = (10 * number + *text++ - '0') % 1000;
        text += text < bar && *text == ' ';
        if (text <= bar) call(&handles, *next, number, text, bar - text);
        next = bar + 1;
    }
    gmut_grammar_free(handles.grammar);
    gmut_mutator_free(handles.mutator);
    gmut_parser_free(handles.parser);
    gmut_counter_free(handles.counter);
    free(script);
}
