// Loads the grammar that is linked beside it. Prints a sentence, then whether each argument parses.

#include <stdio.h>
#include <string.h>

#include "gmut.h"

extern const void *const gmut_bundle;

int main(int argc, char **argv) {
    gmut_grammar *grammar = gmut_grammar_load_bundle(gmut_bundle);
    if (!grammar) return fprintf(stderr, "%s\n", gmut_last_error()), 1;
    gmut_bytes sentence = gmut_generate(gmut_mutator_new(grammar, NULL), 100);
    fwrite(sentence.data, 1, sentence.len, stdout);
    gmut_parser *parser = gmut_parser_new(grammar);
    for (int i = 1; i < argc; i++) {
        gmut_parse_result result = gmut_parse(parser, (const uint8_t *)argv[i], strlen(argv[i]));
        printf(" %s", result.outcome == GMUT_OUTCOME_WHOLE ? "yes" : "no");
    }
}
