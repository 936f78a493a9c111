// Lua 5.4.
//
// `statement` and `expression` hold what is legal anywhere. Loops and vararg functions have blocks of their own, which
// add `break` and `...`. A rule whose name begins with `unchecked_` is legal only in a context that the grammar does
// not track. Real programs need those, so they stay, behind repeated alternatives that make them rare. Where two
// alternatives overlap, the one that knows its context comes first, since the parser prefers it.
grammar lua;

chunk : vararg_block EOF ;

// Blocks

block : statement* return_statement? ;

// A label at the end of its block is outside the scope of every local there.
loop_body
    : loop_statement* continue loop_statement* '::' 'continue' '::'
    | loop_block | loop_block | loop_block | loop_block | loop_block
    ;

loop_block : loop_statement* return_statement? ;

loop_statement
    : 'break'
    | 'if' expression 'then' loop_block ('elseif' expression 'then' loop_block)* ('else' loop_block)? 'end'
    | statement | statement | statement | statement | statement | statement | statement
    | 'do' loop_block 'end'
    ;

vararg_block : vararg_statement* ('return' vararg_list | return_statement | return_statement)? ;

vararg_statement
    : ('local' name_list '=' vararg_list | name '(' vararg_list ')' | 'local'? name '=' '{' vararg_list '}')
    | statement | statement | statement | statement | statement | statement | statement | statement | statement
    ;

vararg_list : (expression ',')* '...' ;

// Statements

statement
    : assignment | assignment | assignment
    | local_declaration | local_declaration | local_declaration
    | call_statement | call_statement | call_statement
    | if_statement | if_statement
    | numeric_for
    | generic_for
    | while_loop
    | repeat_loop
    | function_declaration
    | local_function
    | unusual_statement
    ;

unusual_statement
    : forward_jump | forward_jump | forward_jump
    | backward_jump
    | do_block | do_block | do_block
    | ';' bracketed_assignment
    | ';' | ';' | ';' | ';' | ';' | ';'
    | rare_statement
    ;

rare_statement : label | label | label | label | label | label | label | unchecked_statement ;

// Without a semicolon, an opening bracket may continue the statement before it.
unchecked_statement : 'goto' name | bracketed_assignment ;

assignment           : name (suffix* index)? (',' variable)* '=' expression_list ;
bracketed_assignment : '(' expression ')' suffix* index (',' variable)* '=' expression_list ;
call_statement       : call ;
do_block             : 'do' block 'end' ;
if_statement         : 'if' expression 'then' block ('elseif' expression 'then' block)* ('else' block)? 'end' ;
while_loop           : 'while' expression 'do' loop_body 'end' ;
repeat_loop          : 'repeat' loop_block 'until' expression ;
numeric_for          : 'for' name '=' expression ',' expression (',' expression)? 'do' loop_body 'end' ;
generic_for          : 'for' name_list 'in' expression_list 'do' loop_body 'end' ;
function_declaration : 'function' name ('.' name)* (':' name)? function_body ;
local_function       : 'local' 'function' name function_body ;
return_statement     : 'return' expression_list? ';'? ;
label                : '::' name '::' ;

// One declaration may close only one variable.
local_declaration
    : 'local' name_list ('=' expression_list)?
    | 'local' name_list ('=' expression_list)?
    | 'local' (local_name ',')* name '<' ('const' | 'close') '>' (',' local_name)* ('=' expression_list)?
    ;

local_name : name ('<' 'const' '>')? ;

continue      : 'goto' 'continue' | 'if' expression 'then' statement* 'goto' 'continue' 'end' ;
forward_jump  : 'do' statement* continue statement* '::' 'continue' '::' 'end' ;
backward_jump : 'do' '::' 'again' '::' statement* 'if' expression 'then' 'goto' 'again' 'end' 'end' ;

// Expressions

expression
    : <assoc=right> expression '^' expression
    | ('not' | '#' | '-' | '~') expression
    | expression ('*' | '/' | '//' | '%') expression
    | expression ('+' | '-') expression
    | <assoc=right> expression '..' expression
    | expression ('<<' | '>>') expression
    | expression '&' expression
    | expression '~' expression
    | expression '|' expression
    | expression ('<' | '>' | '<=' | '>=' | '~=' | '==') expression
    | expression 'and' expression
    | expression 'or' expression
    | literal | literal | literal | literal | literal | literal
    | variable | variable | variable | variable | variable | variable
    | call | call | call | call
    | table | table | table
    | function | function
    | '(' expression ')'
    ;

expression_list : expression (',' expression)* ;

literal          : number | number | number | number | number | number | string | string | string | string | constant ;
constant         : boolean | boolean | boolean | nil ;
nil              : 'nil' | 'nil' | 'nil' | 'nil' | 'nil' | 'nil' | 'nil' | 'nil' | 'nil' | unchecked_vararg ;
boolean          : 'true' | 'false' ;
unchecked_vararg : '...' ;

variable  : name | name | prefix index ;
call      : prefix (':' name)? arguments ;
prefix    : name suffix* | name suffix* | name suffix* | '(' expression ')' suffix* ;
suffix    : index | index | (':' name)? arguments ;
index     : '.' name | '[' expression ']' ;
arguments : '(' expression_list? ')' | '(' expression_list? ')' | '(' expression_list? ')' | table | string ;

function      : 'function' function_body ;
function_body : '(' name_list? ')' block 'end' | '(' (name ',')* '...' ')' vararg_block 'end' ;

table : '{' (field (field_separator field)* field_separator?)? '}' ;
field : expression | name '=' expression | '[' expression ']' '=' expression ;
field_separator : ',' | ',' | ',' | ';' ;

name_list : name (',' name)* ;
name      : NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | NAME | word ;
number    : INTEGER | INTEGER | INTEGER | INTEGER | FLOAT | HEX_INTEGER | HEX_FLOAT ;
string    : STRING | STRING | STRING | LONG_STRING ;

// Names that the rules above spell out.
word : 'const' | 'close' | 'continue' | 'again' ;

// Tokens

NAME : [a-zA-Z_] [a-zA-Z0-9_]* ;

INTEGER     : DIGIT+ ;
HEX_INTEGER : '0' [xX] HEX+ ;
FLOAT       : (DIGIT+ '.' DIGIT* | '.' DIGIT+) ([eE] EXPONENT)? | DIGIT+ [eE] EXPONENT ;
HEX_FLOAT   : '0' [xX] ((HEX+ '.' HEX* | '.' HEX+) ([pP] EXPONENT)? | HEX+ [pP] EXPONENT) ;

// Lua reads `1do` and `1..2` as one bad number. Doing the same here puts a space between such tokens.
MALFORMED_NUMBER : (INTEGER | HEX_INTEGER | FLOAT | HEX_FLOAT) [a-zA-Z_.] ;

// A decimal escape takes up to three digits, so no digit may follow a shorter one.
STRING
    : '"' (~["\\\r\n] | ESCAPE | SHORT_ESCAPE+ (~["\\\r\n0-9] | ESCAPE))* LAST_ESCAPES '"'
    | '\'' (~['\\\r\n] | ESCAPE | SHORT_ESCAPE+ (~['\\\r\n0-9] | ESCAPE))* LAST_ESCAPES '\''
    ;

LONG_STRING : '[' LEVEL ']' ;

SPACE        : [ \t\r\n\f\u000B]+ -> skip ;
LONG_COMMENT : '--[' LEVEL ']' -> skip ;
COMMENT      : '--' (~[[\r\n] ~[\r\n]* | '[' '='* (~[=[\r\n] ~[\r\n]*)?)? -> skip ;
SHEBANG      : '#!' ~[\r\n]* -> skip ;

fragment LEVEL        : '[' .*? ']' | '=' LEVEL '=' ;
fragment EXPONENT     : [+-]? DIGIT+ ;
fragment SHORT_ESCAPE : '\\' DIGIT DIGIT? ;
fragment LAST_ESCAPES : | | | | | | | | | | | SHORT_ESCAPE+ ;
fragment DIGIT        : [0-9] ;
fragment HEX          : [0-9a-fA-F] ;

fragment ESCAPE
    : '\\' [abfnrtv\\"']
    | '\\' ('\r'? '\n' | 'z' [ \t\r\n]*)
    | '\\' ([01] DIGIT DIGIT | '2' [0-4] DIGIT | '25' [0-5])
    | '\\x' HEX HEX
    | '\\u{' ([0-7] HEX HEX HEX HEX HEX HEX HEX | HEX HEX? HEX? HEX? HEX? HEX? HEX?) '}'
    ;
