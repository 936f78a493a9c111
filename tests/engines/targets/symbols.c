// Prints the table that `gmut embed --name g --symbols symbols.h` wrote, for rules that differ only in punctuation.

#include <assert.h>
#include <stdio.h>

#include "symbols.h"

int main(void) {
    assert(G_RULE_a_b == 0 && G_RULE_a_b_1 == 1 && G_RULE_start == 2);
    for (int id = 0; id < G_SYMBOL_COUNT; id++) printf("%.*s ", (int)g_symbols[id].len, g_symbols[id].text);
}
