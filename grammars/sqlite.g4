// SQL as SQLite 3.40 reads it, with ORDER BY and LIMIT on UPDATE and DELETE, and 3.44's ORDER BY in aggregates.
//
// A repeated alternative is a weight. It keeps rare what is legal only in a context that the grammar does not track.
grammar sqlite;

options { caseInsensitive = true; }

script   : (program | program | program | program | program | program | program | /* empty */) ';'* EOF ;
program  : commands | commands | commands | commands | commands | commands | commands | prelude commands ;
commands : command (';' command)* ;
command  : statement | statement | statement | statement | statement | statement | statement | explain | ';' command ;
explain  : 'EXPLAIN' ('QUERY' 'PLAN')? statement ;

// What sqlite.rules defines before all else. The two comments tell it from the rest when an input is parsed again.
prelude      : '/*<prelude>*/' settings filled_table filled_table filled_table create_view ';' '/*</prelude>*/' ;
settings     : (pragma ';')* ;
filled_table : create_table ';' (create_index ';')* insert ';' ;

statement
    : select | select | select | select
    | insert | insert | insert
    | update
    | delete
    | create_table | create_table
    | create_index
    | create_view
    | create_trigger
    | create_virtual_table
    | alter_table
    | administration | administration
    ;

administration : drop | transaction | pragma | attach | maintenance ;

// Queries

// VALUES takes no ORDER BY or LIMIT.
select
    : with? (select_term compound_operator)* select_core order_by? limit?
    | select_core order_by? limit?
    | select_core
    | with? (select_term compound_operator)* values
    ;

select_term       : select_core | select_core | values ;
compound_operator : 'UNION' | 'UNION' 'ALL' | 'INTERSECT' | 'EXCEPT' ;
select_core       : projection from? where? grouping? windows? ;
projection        : 'SELECT' ('DISTINCT' | 'ALL')? result_column (',' result_column)* ;
result_column     : expression | expression | expression alias | '*' | table_name '.' '*' ;
alias             : 'AS' name | 'AS' name | identifier | STRING ;
values            : 'VALUES' row (',' row)* ;
row               : '(' expression_list ')' ;
where             : 'WHERE' expression ;
grouping          : grouped | grouped | grouped | grouped | grouped | grouped | grouped | having ;
grouped           : group_by having? ;
group_by          : 'GROUP' 'BY' expression_list ;
having            : 'HAVING' expression ;
order_by          : 'ORDER' 'BY' ordering_term (',' ordering_term)* ;
ordering_term     : expression direction? ('NULLS' ('FIRST' | 'LAST'))? ;
direction         : 'ASC' | 'DESC' ;
limit             : 'LIMIT' expression (('OFFSET' | ',') expression)? ;

with         : 'WITH' 'RECURSIVE'? common_table (',' common_table)* ;
common_table : table_name column_list? 'AS' ('NOT'? 'MATERIALIZED')? '(' select ')' ;

from   : 'FROM' source join* ;
join   : (',' | join_kind? 'JOIN') source join_condition? | 'NATURAL' join_kind? 'JOIN' source ;
source
    : table alias? index_hint? | table alias? | table alias? | table
    | table '(' expression_list? ')' alias?
    | '(' select ')' alias?
    | '(' source join* ')' alias?
    ;

join_kind      : 'INNER' | 'CROSS' | ('LEFT' | 'RIGHT' | 'FULL') 'OUTER'? ;
join_condition : 'ON' expression | 'USING' column_list ;
index_hint     : 'INDEXED' 'BY' index_name | 'NOT' 'INDEXED' ;

windows   : 'WINDOW' window_name 'AS' window (',' window_name 'AS' window)* ;
window    : '(' window_name? ('PARTITION' 'BY' expression_list)? order_by? frame? ')' ;
frame     : ('ROWS' | 'RANGE' | 'GROUPS') frame_span ('EXCLUDE' exclusion)? ;
exclusion : 'NO' 'OTHERS' | 'CURRENT' 'ROW' | 'GROUP' | 'TIES' ;

// A frame may not end before it starts.
frame_span
    : frame_start
    | 'BETWEEN' frame_start 'AND' frame_end
    | 'BETWEEN' ('UNBOUNDED' | operand) 'PRECEDING' 'AND' operand 'PRECEDING'
    | 'BETWEEN' operand 'FOLLOWING' 'AND' ('UNBOUNDED' | operand) 'FOLLOWING'
    ;

frame_start : ('UNBOUNDED' | operand) 'PRECEDING' | 'CURRENT' 'ROW' ;
frame_end   : ('UNBOUNDED' | operand) 'FOLLOWING' | 'CURRENT' 'ROW' ;

// Changes

insert : with? insert_verb table ('AS' name)? column_list? insert_rows returning? ;
update : with? update_verb target assignments from? where? returning? (order_by? limit)? ;
delete : with? 'DELETE' 'FROM' target where? returning? (order_by? limit)? ;

// Straight after FROM, the ON of an upsert would be read as that of a join.
insert_source
    : values | values
    | select
    | values upsert
    | with? (select_term compound_operator)* projection from? where grouping? order_by? limit? upsert
    ;

insert_rows     : insert_source | insert_source | insert_source | 'DEFAULT' 'VALUES' ;
insert_verb     : 'INSERT' 'INTO' | 'INSERT' 'OR' resolution 'INTO' | 'REPLACE' 'INTO' ;
update_verb     : 'UPDATE' ('OR' resolution)? ;
resolution      : 'ROLLBACK' | 'ABORT' | 'FAIL' | 'IGNORE' | 'REPLACE' ;
target          : table ('AS' name)? index_hint? ;
assignments     : 'SET' assignment (',' assignment)* ;
returning       : 'RETURNING' result_column (',' result_column)* ;
upsert          : targeted_upsert* (targeted_upsert | 'ON' 'CONFLICT' upsert_action) ;
targeted_upsert : 'ON' 'CONFLICT' indexed_columns where? upsert_action ;
upsert_action   : 'DO' 'NOTHING' | 'DO' 'UPDATE' assignments where? ;

assignment
    : column_name '=' expression | column_name '=' expression | column_name '=' expression
    | '(' column_name ',' column_name ')' '=' '(' expression ',' expression ')'
    | column_list '=' '(' (select | select | expression_list) ')'
    ;

// Definitions

create_table : 'CREATE' (temporary 'TABLE' if_not_exists? table_name | 'TABLE' if_not_exists? table) table_body ;

table_body
    : '(' column_definition (',' column_definition)* (',' table_constraint (','? table_constraint)*)? ')' table_options?
    | '(' column_definition (',' column_definition)* ')'
    | 'AS' select
    ;

table_options     : table_option (',' table_option)? ;
table_option      : 'WITHOUT' 'ROWID' | 'STRICT' ;
column_definition : column_name type? column_constraint* ;
type              : type_word (type_word (type_word type_word?)?)? ('(' signed_number (',' signed_number)? ')')? ;
type_word         : 'INTEGER' | 'INT' | 'TEXT' | 'REAL' | 'BLOB' | 'NUMERIC' | 'ANY' | identifier ;

column_constraint
    : 'CONSTRAINT' name
    | 'PRIMARY' 'KEY' direction? on_conflict? 'AUTOINCREMENT'?
    | 'NOT'? 'NULL' on_conflict?
    | 'UNIQUE' on_conflict?
    | 'CHECK' '(' expression ')'
    | 'DEFAULT' default_value
    | 'COLLATE' collation
    | references
    | ('GENERATED' 'ALWAYS')? 'AS' '(' expression ')' ('STORED' | 'VIRTUAL')?
    ;

table_constraint
    : 'CONSTRAINT' name
    | 'PRIMARY' 'KEY' '(' key_column (',' key_column)* 'AUTOINCREMENT'? ')' on_conflict?
    | 'UNIQUE' '(' key_column (',' key_column)* ')' on_conflict?
    | 'CHECK' '(' expression ')' on_conflict?
    | 'FOREIGN' 'KEY' column_list references
    ;

default_value    : literal | literal | literal | signed_number | identifier | '(' default_formula ')' ;
default_formula  : constant_sum | constant_sum | constant_sum | constant_sum | constant_sum | expression ;
constant_sum     : literal (('+' | '||') literal)* ;
key_column       : column_name ('COLLATE' collation)? direction? ;
on_conflict      : 'ON' 'CONFLICT' resolution ;
references       : 'REFERENCES' table_name column_list? (reference_option (reference_option reference_option?)?)? deferral? ;
reference_option : 'ON' ('DELETE' | 'UPDATE' | 'INSERT') reference_action | 'MATCH' name ;
reference_action : 'SET' 'NULL' | 'SET' 'DEFAULT' | 'CASCADE' | 'RESTRICT' | 'NO' 'ACTION' ;
deferral         : 'NOT'? 'DEFERRABLE' ('INITIALLY' ('DEFERRED' | 'IMMEDIATE'))? ;

create_index : 'CREATE' 'UNIQUE'? 'INDEX' if_not_exists? schema? index_name 'ON' table_name indexed_columns where? ;

indexed_columns : '(' indexed_column (',' indexed_column)* ')' ;
indexed_column  : expression direction? ;

create_view
    : 'CREATE' (temporary 'VIEW' if_not_exists? table_name | 'VIEW' if_not_exists? table) column_list? 'AS' select
    ;

create_trigger
    : 'CREATE' (temporary 'TRIGGER' if_not_exists? | 'TRIGGER' if_not_exists? schema?) trigger_name
      ('BEFORE' | 'AFTER' | 'INSTEAD' 'OF')? trigger_event 'ON' table ('FOR' 'EACH' 'ROW')? ('WHEN' expression)?
      trigger_body
    ;

trigger_event : 'DELETE' | 'INSERT' | 'UPDATE' ('OF' column_name (',' column_name)*)? ;
trigger_body  : 'BEGIN' (trigger_step ';')+ 'END' ;

trigger_step
    : select
    | 'SELECT' raise where?
    | insert_verb table_name column_list? insert_source
    | update_verb table_name assignments from? where?
    | 'DELETE' 'FROM' table_name where?
    ;

create_virtual_table
    : 'CREATE' 'VIRTUAL' 'TABLE' if_not_exists? table 'USING' name ('(' (module_argument (',' module_argument)*)? ')')?
    ;

module_argument : column_definition | name '=' (name | literal) | '+' column_name type? | expression ;

alter_table
    : 'ALTER' 'TABLE' table 'RENAME' 'TO' table_name
    | 'ALTER' 'TABLE' table 'RENAME' 'COLUMN'? column_name 'TO' column_name
    | 'ALTER' 'TABLE' table 'ADD' 'COLUMN'? column_definition
    | 'ALTER' 'TABLE' table 'DROP' 'COLUMN'? column_name
    ;

temporary     : 'TEMP' | 'TEMPORARY' ;
if_not_exists : 'IF' 'NOT' 'EXISTS' ;

// Administration

drop : 'DROP' ('TABLE' | 'VIEW' | 'INDEX' | 'TRIGGER') ('IF' 'EXISTS')? schema? name ;

transaction
    : 'BEGIN' ('DEFERRED' | 'IMMEDIATE' | 'EXCLUSIVE')? ('TRANSACTION' name?)?
    | ('COMMIT' | 'END') ('TRANSACTION' name?)?
    | 'ROLLBACK' ('TRANSACTION' name?)? ('TO' 'SAVEPOINT'? name)?
    | 'SAVEPOINT' name
    | 'RELEASE' 'SAVEPOINT'? name
    ;

pragma       : 'PRAGMA' schema? pragma_name ('=' pragma_value | '(' pragma_value ')')? ;
pragma_value : signed_number | name | 'ON' | 'DELETE' | 'DEFAULT' | 'FULL' ;
attach       : 'ATTACH' 'DATABASE'? expression 'AS' name ('KEY' expression)? | 'DETACH' 'DATABASE'? name ;
maintenance  : ('ANALYZE' | 'REINDEX') table? | 'VACUUM' schema_name? ('INTO' expression)? ;

// Expressions

expression
    : ('-' | '+' | '~') expression
    | expression 'COLLATE' collation
    | expression ('||' | '->' | '->>') expression
    | expression ('*' | '/' | '%') expression
    | expression ('+' | '-') expression
    | expression ('&' | '|' | '<<' | '>>') expression
    | expression ('<' | '<=' | '>' | '>=') expression
    | expression ('=' | '==' | '!=' | '<>' | 'IS' 'NOT'? ('DISTINCT' 'FROM')?) expression
    | expression 'NOT'? ('LIKE' | 'GLOB' | 'REGEXP' | 'MATCH') expression
    | expression 'NOT'? 'LIKE' operand 'ESCAPE' expression
    | expression 'NOT'? 'BETWEEN' operand 'AND' expression
    | expression 'NOT'? 'IN' in_set
    | expression ('ISNULL' | 'NOTNULL' | 'NOT' 'NULL')
    | 'NOT' expression
    | expression 'AND' expression
    | expression 'OR' expression
    | literal | literal | literal | literal | literal | value
    | column | column | column | column | column | column
    | call | call | call
    | compound_value | compound_value | compound_value
    ;

// What stands between two keywords of one operator must bind tighter than they do.
operand : simple_operand (('||' | '*' | '/' | '%' | '+' | '-' | '&' | '|' | '<<' | '>>') simple_operand)* ;
simple_operand : literal | value | column | call | compound_value | ('-' | '+' | '~') simple_operand ;

compound_value
    : '(' expression ')' | '(' expression ')' | '(' expression ')'
    | '(' select ')' | '(' select ')'
    | 'EXISTS' '(' select ')'
    | cast | cast
    | case | case
    | unusual_value
    ;

unusual_value  : row_comparison | row_comparison | row_comparison | row ;
row_comparison : '(' expression ',' expression ')' ('=' | '<' | 'IS') '(' expression ',' expression ')' ;

call
    : function_name '(' expression_list? ')' | function_name '(' expression_list ')'
    | function_name '(' ('DISTINCT' | 'ALL') expression_list ')' filter?
    | function_name '(' ('*' | expression_list)? ')' filter? ('OVER' (window | window_name))?
    ;

expression_list : expression (',' expression)* ;
in_set          : '(' expression_list? ')' | '(' select ')' | table ('(' expression_list? ')')? ;
filter          : 'FILTER' '(' where ')' ;
cast            : 'CAST' '(' expression 'AS' type ')' ;
case            : 'CASE' expression? ('WHEN' expression 'THEN' expression)+ ('ELSE' expression)? 'END' ;
raise           : 'RAISE' '(' ('IGNORE' | ('ROLLBACK' | 'ABORT' | 'FAIL') ',' STRING) ')' ;

value
    : literal | literal | literal | literal | literal | literal | literal | literal | literal | literal | literal
    | literal | literal | literal | literal | unchecked_value
    ;

// Views, triggers and constraints take no parameters, and only a trigger may raise, and only an aggregate takes an order.
unchecked_value : PARAMETER | PARAMETER | PARAMETER | PARAMETER | raise | ordered_call ;
ordered_call    : function_name '(' 'DISTINCT'? expression_list order_by ')' filter? ;

literal       : number | number | number | number | STRING | STRING | STRING | BLOB | 'NULL' | constant ;
constant      : 'TRUE' | 'FALSE' | 'CURRENT_TIME' | 'CURRENT_DATE' | 'CURRENT_TIMESTAMP' ;
number        : INTEGER | INTEGER | INTEGER | INTEGER | FLOAT | HEX_INTEGER ;
signed_number : ('+' | '-')? number ;

// Names

column
    : column_name | column_name | column_name | column_name | column_name | column_name | column_name | column_name
    | table_name '.' column_name | table_name '.' column_name | table_name '.' column_name
    | (schema table_name '.' column_name | 'ROWID')
    ;

table         : table_name | table_name | table_name | schema table_name ;
schema        : schema_name '.' ;
column_list   : '(' column_name (',' column_name)* ')' ;
schema_name   : 'main' | 'main' | 'main' | 'main' | 'main' | 'TEMP' | 'TEMP' | name ;
table_name    : name ;
column_name   : name ;
index_name    : name ;
trigger_name  : name ;
pragma_name   : name ;
window_name   : IDENTIFIER | QUOTED_IDENTIFIER ;
function_name : identifier | identifier | identifier | identifier | identifier | identifier | keyword_function ;
collation     : 'BINARY' | 'NOCASE' | 'RTRIM' | identifier ;

name
    : identifier | identifier | identifier | identifier | identifier | identifier | identifier | identifier
    | identifier | identifier | identifier | identifier | identifier | identifier | identifier | unusual_name
    ;

identifier       : IDENTIFIER | IDENTIFIER | IDENTIFIER | IDENTIFIER | IDENTIFIER | IDENTIFIER | QUOTED_IDENTIFIER ;
unusual_name     : STRING | plain_word | soft_keyword ;
keyword_function : 'REPLACE' | 'LIKE' | 'GLOB' | 'MATCH' | 'REGEXP' | 'RTRIM' | 'IF' ;

// Names that the rules above spell out.
plain_word
    : 'ANY' | 'BINARY' | 'BLOB' | 'FALSE' | 'INT' | 'INTEGER' | 'main' | 'NOCASE' | 'NUMERIC' | 'REAL' | 'ROWID'
    | 'RTRIM' | 'STORED' | 'STRICT' | 'TEXT' | 'TRUE'
    ;

// Keywords that SQLite takes as names wherever they make no sense as keywords.
soft_keyword
    : 'ABORT' | 'ACTION' | 'AFTER' | 'ALWAYS' | 'ANALYZE' | 'ASC' | 'ATTACH' | 'BEFORE' | 'BEGIN' | 'BY' | 'CASCADE'
    | 'COLUMN' | 'CONFLICT' | 'CURRENT' | 'DATABASE' | 'DEFERRED' | 'DESC' | 'DETACH' | 'DO' | 'EACH' | 'END'
    | 'EXCLUDE' | 'EXCLUSIVE' | 'EXPLAIN' | 'FAIL' | 'FILTER' | 'FIRST' | 'FOLLOWING' | 'FOR' | 'GENERATED' | 'GROUPS'
    | 'IGNORE' | 'IMMEDIATE' | 'INITIALLY' | 'INSTEAD' | 'KEY' | 'LAST' | 'LEFT' | 'MATCH' | 'MATERIALIZED' | 'NO'
    | 'NULLS' | 'OF' | 'OFFSET' | 'OTHERS' | 'OVER' | 'PARTITION' | 'PLAN' | 'PRAGMA' | 'PRECEDING' | 'QUERY' | 'RANGE'
    | 'REINDEX' | 'RELEASE' | 'RENAME' | 'REPLACE' | 'RESTRICT' | 'RIGHT' | 'ROLLBACK' | 'ROW' | 'ROWS' | 'SAVEPOINT'
    | 'TEMP' | 'TEMPORARY' | 'TIES' | 'TRIGGER' | 'VACUUM' | 'VIEW' | 'VIRTUAL' | 'WINDOW' | 'WITHOUT'
    ;

// Tokens

IDENTIFIER        : [a-z_\u0080-\uFEFE\uFF00-\u{10FFFF}] NAME_PART* ;
QUOTED_IDENTIFIER : '"' (~["\u0000] | '""')* '"' | '`' (~[`\u0000] | '``')* '`' | '[' ~[\]\u0000]* ']' ;
STRING            : '\'' (~['\u0000] | '\'\'')* '\'' ;
BLOB              : 'x\'' (HEX HEX)* '\'' ;
PARAMETER         : '?' ([1-9] DIGIT? DIGIT? DIGIT?)? | [:@$] NAME_PART+ ;
INTEGER           : DIGIT+ ;
HEX_INTEGER       : '0x' HEX+ ;
FLOAT             : (DIGIT+ '.' DIGIT* | '.' DIGIT+) EXPONENT? | DIGIT+ EXPONENT ;

// SQLite reads `1AND` and `x'y'` as one bad token. Doing the same here puts a space between such tokens.
MALFORMED_NUMBER : (INTEGER | HEX_INTEGER | FLOAT) NAME_PART ;
MALFORMED_BLOB   : 'x\'' ;

SPACE         : [ \t\r\n\f\uFEFF]+ -> skip ;
COMMENT       : '--' ~[\n\u0000]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;

fragment NAME_PART : [a-z0-9_$\u0080-\u{10FFFF}] ;
fragment EXPONENT  : 'e' [+-]? DIGIT+ ;
fragment DIGIT     : [0-9] ;
fragment HEX       : [0-9a-f] ;
