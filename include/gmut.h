/* gmut: a structure-aware mutator that takes any grammar. MIT OR Apache-2.0.
 *
 * A call that fails returns NULL, false or GMUT_OUTCOME_FAILED, and gmut_last_error() tells why.
 * NULL in place of a handle is such a failure. No call keeps a pointer to the caller's data. */

#ifndef GMUT_H
#define GMUT_H

/* Generated from c-abi/ by `make header`. Do not edit. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a parse ended.
typedef enum {
  // The call failed, and says nothing about the input.
  GMUT_OUTCOME_FAILED,
  // The input is a sentence of the grammar.
  GMUT_OUTCOME_WHOLE,
  // It is not, though parts of it may have parsed.
  GMUT_OUTCOME_PARTIAL,
  // The parser reached its work limit before it could tell.
  GMUT_OUTCOME_OUT_OF_BUDGET,
} gmut_outcome;

// Counts, lists and samples a grammar's derivations, exactly. One thread at a time may use it.
//
// Each call works on the derivations whose texts have `min_len` to `max_len` bytes. They are numbered from 0, shorter
// texts first. Counts and indices are decimal strings; one that is returned lasts until the counter returns the next.
typedef struct gmut_counter gmut_counter;

// A loaded grammar. Threads may share it.
typedef struct gmut_grammar gmut_grammar;

// Generates and mutates inputs. One thread at a time may use it.
typedef struct gmut_mutator gmut_mutator;

// Parses inputs. One thread at a time may use it.
typedef struct gmut_parser gmut_parser;

// An output. Its mutator or counter owns it, and it lasts until that one's next output, to which it may be an input.
typedef struct {
  // The bytes, with no NUL after them, or NULL on failure.
  const uint8_t *data;
  // Their count.
  size_t len;
} gmut_bytes;

// Takes one text of an enumeration, which lasts until it returns. Returns whether to go on.
typedef bool (*gmut_visit_fn)(const uint8_t *data, size_t len, void *context);

// How to load a grammar. Zeroes, or NULL in its place, give the defaults.
typedef struct {
  // The start rule, or NULL for the grammar's own.
  const char *start;
  // The count of raw bytes that come before the grammar's part of each input.
  size_t prefix;
  // The path of a shared library that holds a tree-sitter grammar's parser, or NULL.
  const char *parser;
  // A tree-sitter grammar's parser that is linked into the program, such as `tree_sitter_json()`, or NULL.
  const void *language;
  // The paths of rules files with colons between them, or NULL. `none` switches off the shipped rules.
  const char *rules;
} gmut_load_options;

// A grammar's source file in memory.
typedef struct {
  // The name by which other files refer to it. The extension tells the format.
  const char *name;
  // Its content.
  const uint8_t *data;
  // The length of its content.
  size_t len;
} gmut_file;

// The type of LLVMFuzzerMutate.
typedef size_t (*gmut_mutate_fn)(uint8_t *data, size_t size, size_t max_size);

// How to mutate. Zeroes, or NULL in its place, give the defaults.
typedef struct {
  // One seed and one sequence of calls give one sequence of outputs.
  uint64_t seed;
  // The percentage of mutations that break the grammar on purpose.
  uint8_t invalid_percent;
  // The path of a word list or a libFuzzer or AFL++ dictionary, or NULL.
  const char *dictionary;
  // Factors on the weights of operators and rewrites, as in "splice=2,hoist=0", or NULL.
  const char *operators;
} gmut_mutator_options;

// How often an operator or a rewrite was used.
typedef struct {
  // The edits that it made.
  uint64_t edits;
  // Those of them in outputs that then came in as new inputs.
  uint64_t finds;
} gmut_usage_counts;

// What a parse found.
typedef struct {
  // How it ended.
  gmut_outcome outcome;
  // The count of bytes that lie in parsed nodes.
  size_t parsed_len;
  // The offset of the first fault, or SIZE_MAX if none was found.
  size_t error_offset;
  // The count of computed fields and conditions, by name, that the input breaks.
  size_t broken_rules;
} gmut_parse_result;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Loads the grammar in a file that `gmut embed` wrote. Returns NULL on failure, as when a newer gmut wrote it.
//
// # Safety
// `bundle` is the one which that file defines: `extern const void *const gmut_bundle`.
gmut_grammar *gmut_grammar_load_bundle(const void *bundle);

// Builds the tables for texts of up to `max_len` bytes. Returns NULL on failure, as when they are over the limits.
gmut_counter *gmut_counter_new(const gmut_grammar *grammar, size_t max_len);

// Frees a counter, or does nothing with NULL.
void gmut_counter_free(gmut_counter *counter);

// Makes the next samples follow from `seed`, which is 0 at first. Returns false on failure.
bool gmut_counter_reseed(gmut_counter *counter, uint64_t seed);

// How many derivations there are. Returns NULL on failure.
const char *gmut_count(gmut_counter *counter, size_t min_len, size_t max_len);

// The text of the derivation at `index`. Fails unless that is below the count.
//
// # Safety
// Strings end with a NUL.
gmut_bytes gmut_text_at(gmut_counter *counter, size_t min_len, size_t max_len, const char *index);

// The lowest index among the derivations of a text. Returns NULL on failure, as when it has none.
//
// # Safety
// `data` points to `len` bytes.
const char *gmut_index(gmut_counter *counter, size_t min_len, size_t max_len, const uint8_t *data, size_t len);

// Gives `visit` the text of each derivation from the index `from` on, until it returns false. With `distinct`, a text
// comes only at its lowest index. Returns false on failure, as when `from` is not below the count.
//
// # Safety
// Strings end with a NUL. `visit` does not use this counter.
bool gmut_enumerate(gmut_counter *counter,
                    size_t min_len,
                    size_t max_len,
                    const char *from,
                    bool distinct,
                    gmut_visit_fn visit,
                    void *context);

// The text of a derivation, each being exactly as likely. With none it fails, naming the nearest lengths that have any.
gmut_bytes gmut_sample(gmut_counter *counter, size_t min_len, size_t max_len);

// Why this thread's last failed call failed, or "" if none has. Valid until its next failure.
const char *gmut_last_error(void);

// Loads a built-in grammar by name, a grammar file, or a tree-sitter grammar's folder. Returns NULL on failure.
//
// # Safety
// Strings end with a NUL.
gmut_grammar *gmut_grammar_load(const char *name_or_path, const gmut_load_options *options);

// Loads a grammar from memory: its main file first, then any that it refers to. Returns NULL on failure.
//
// # Safety
// `files` points to `count` files.
gmut_grammar *gmut_grammar_load_memory(const gmut_file *files, size_t count, const gmut_load_options *options);

// Frees a grammar, or does nothing with NULL. Mutators and parsers made from it stay usable.
void gmut_grammar_free(gmut_grammar *grammar);

// Gives libFuzzer's mutator a grammar to use when GMUT_GRAMMAR is not set: its main file first, then any that it
// refers to. The files are copied now and loaded at the first mutation. Returns false on failure.
//
// # Safety
// `files` points to `count` files.
bool gmut_libfuzzer_embed(const gmut_file *files, size_t count, const gmut_load_options *options);

// As `gmut_libfuzzer_embed`, for a file that `gmut embed` wrote. That file calls this when the program starts.
//
// # Safety
// `bundle` is the one which that file defines: `extern const void *const gmut_bundle`.
bool gmut_libfuzzer_embed_bundle(const void *bundle);

// Called by libFuzzer to mutate `data` in place. The GMUT_* variables set it up.
//
// # Safety
// `data` points to `size` bytes, and has room for `max_size`.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

// Called by libFuzzer to cross two inputs over into `out`.
//
// # Safety
// `data1` points to `size1` bytes and `data2` to `size2`. `out` has room for `max_out_size`.
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data1,
                                 size_t size1,
                                 const uint8_t *data2,
                                 size_t size2,
                                 uint8_t *out,
                                 size_t max_out_size,
                                 unsigned int seed);

// Hands over LLVMFuzzerMutate, which libgmut cannot find by itself when it is loaded with dlopen.
// Call it once, before fuzzing starts.
//
// # Safety
// `mutate` writes at most `max_size` bytes.
void gmut_libfuzzer_set_mutate(gmut_mutate_fn mutate);

// Makes a mutator. Returns NULL on failure.
//
// # Safety
// Strings end with a NUL.
gmut_mutator *gmut_mutator_new(const gmut_grammar *grammar, const gmut_mutator_options *options);

// Frees a mutator, or does nothing with NULL.
void gmut_mutator_free(gmut_mutator *mutator);

// Makes the next outputs follow from `seed`. Returns false on failure.
bool gmut_reseed(gmut_mutator *mutator, uint64_t seed);

// Takes in a corpus entry, so that later outputs can borrow its parts. Returns false on failure.
//
// # Safety
// `data` points to `len` bytes.
bool gmut_learn(gmut_mutator *mutator, const uint8_t *data, size_t len);

// Writes a new sentence of at most `max_len` bytes. Fails if the grammar has none that short.
gmut_bytes gmut_generate(gmut_mutator *mutator, size_t max_len);

// Mutates any input, whether or not it parses, into 1 to `max_len` bytes.
//
// # Safety
// `data` points to `len` bytes.
gmut_bytes gmut_mutate(gmut_mutator *mutator, const uint8_t *data, size_t len, size_t max_len);

// Puts a part of `donor` into `data`, giving 1 to `max_len` bytes.
//
// # Safety
// `data` points to `len` bytes, and `donor` to `donor_len`.
gmut_bytes gmut_crossover(gmut_mutator *mutator,
                          const uint8_t *data,
                          size_t len,
                          const uint8_t *donor,
                          size_t donor_len,
                          size_t max_len);

// Makes every computed field of an input right, such as its lengths and checksums. Fails if a value does not fit.
//
// # Safety
// `data` points to `len` bytes.
gmut_bytes gmut_fix(gmut_mutator *mutator, const uint8_t *data, size_t len);

// The statistics of the operator or rewrite of this name. They are zeroes if it was never used, and on failure.
//
// # Safety
// Strings end with a NUL.
gmut_usage_counts gmut_usage(const gmut_mutator *mutator, const char *name);

// Makes a parser. Returns NULL on failure.
gmut_parser *gmut_parser_new(const gmut_grammar *grammar);

// Frees a parser, or does nothing with NULL.
void gmut_parser_free(gmut_parser *parser);

// Tells whether an input is a sentence of the grammar, and if not, where it goes wrong.
//
// # Safety
// `data` points to `len` bytes.
gmut_parse_result gmut_parse(gmut_parser *parser, const uint8_t *data, size_t len);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GMUT_H */

// libFuzzer refers to the mutator only weakly, so a linker would drop libgmut and fuzzing would go on without it.
// This reference keeps it. Define GMUT_NO_LINK if you load libgmut with dlopen.
#ifndef GMUT_NO_LINK
#define GMUT_NO_LINK
__attribute__((used)) static size_t (*const gmut_keep_mutator)(uint8_t *, size_t, size_t, unsigned int) =
    LLVMFuzzerCustomMutator;
#endif
