# Makes the files that the commands in the docs name. $CHECKOUT, $CLI, $LIBRARIES and $HARNESS tell where things are.
mkdir -p bin target/debug seeds node_modules
cp "$CLI" bin/gmut
for name in lib target/release; do ln -s "$LIBRARIES" $name; done
ln -s "$CHECKOUT/include" "$CHECKOUT/examples" "$CHECKOUT"/examples/solidity/* .
ln -s "$CHECKOUT/tests/tree_sitter/samples/python" Lib
ln -s ../tree-sitter-python node_modules
ln -s "$HARNESS" target/debug/harness

cp "$CHECKOUT/tests/engines/targets/manual.c" target.c
clang -fsanitize=fuzzer target.c -o libfuzzer-target
clang -fsanitize=fuzzer,address -Iinclude target.c -Llib -lgmut -Wl,-rpath,"$LIBRARIES" -o fuzzer
afl-clang-fast -fsanitize=fuzzer target.c -o afl-target
printf '#!/bin/sh\n! grep -q qzjxkvwq "$1"\n' >interpreter
chmod +x interpreter

echo "grammar Sql; query: 'select' NAME (',' NAME)* EOF; NAME: [a-z]+; SPACE: ' ' -> skip;" >Sql.g4
echo "parser grammar SqlParser; query: SELECT NAME EOF;" >SqlParser.g4
echo "lexer grammar SqlLexer; SELECT: 'select'; NAME: [a-z]+; SPACE: ' ' -> skip;" >SqlLexer.g4
echo 'words NAME = "a", "b";' >base.rules
echo 'first: `select $name` => `select a, $name`;' >mine.rules
echo 'ban return_statement;' >my.rules
echo '{"a": [1, 2]}' | tee seeds/seed >seed.json
echo 'local a = 1 print(a, "qzjxkvwq")' >crash.lua
echo 'SELECT 1; SELECT a, qzjxkvwq FROM t;' >crash-5d41
