/* Written by `gmut embed`. Do not edit. */

/* This is a part of the mutator, whose coverage and comparisons must not pass for the target's. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("coverage", "address", "undefined"))), apply_to = function)
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

bool gmut_libfuzzer_embed_bundle(const void *bundle);
const char *gmut_last_error(void);

struct gmut_bundle_entry {
    const char *name;
    const unsigned char *data;
    size_t len;
};

static const unsigned char gmut_bundle_files_0[] =
    "parser grammar ShopParser;\n"
    "options { tokenVocab = ShopLexer; }\n"
    "list : order+ EOF;\n"
    "order : BUY FRUIT;\n";

static const unsigned char gmut_bundle_files_1[] =
    "lexer grammar ShopLexer;\n"
    "BUY : 'buy';\n"
    "FRUIT : '-pears';\n";

static const struct gmut_bundle_entry gmut_bundle_files[] = {
    {"ShopParser.g4", gmut_bundle_files_0, sizeof gmut_bundle_files_0 - 1},
    {"ShopLexer.g4", gmut_bundle_files_1, sizeof gmut_bundle_files_1 - 1},
};

static const unsigned char gmut_bundle_settings_0[] = "order";

static const unsigned char gmut_bundle_settings_1[] = "2";

static const struct gmut_bundle_entry gmut_bundle_settings[] = {
    {"start", gmut_bundle_settings_0, sizeof gmut_bundle_settings_0 - 1},
    {"prefix", gmut_bundle_settings_1, sizeof gmut_bundle_settings_1 - 1},
};

static const struct {
    uint32_t version;
    const struct gmut_bundle_entry *files;
    size_t file_count;
    const struct gmut_bundle_entry *settings;
    size_t setting_count;
    const void *(*language)(void);
} gmut_bundle_stored = {
    1,
    gmut_bundle_files,
    sizeof gmut_bundle_files / sizeof *gmut_bundle_files,
    gmut_bundle_settings,
    sizeof gmut_bundle_settings / sizeof *gmut_bundle_settings,
    NULL,
};

/* For gmut_grammar_load_bundle. */
extern const void *const gmut_bundle;
const void *const gmut_bundle = &gmut_bundle_stored;

__attribute__((constructor)) static void gmut_bundle_embed(void) {
    if (!gmut_libfuzzer_embed_bundle(gmut_bundle)) {
        fprintf(stderr, "gmut: %s\n", gmut_last_error());
        _Exit(2);
    }
}

#ifdef __cplusplus
}
#endif

#ifdef __clang__
#pragma clang attribute pop
#endif
