grammar Base;

file   : stmt* EOF ;
stmt   : set | call ';' | block | chunk ;
set    : name '=' expr ';' ;
block  : '{' stmt* '}' ;
call   : name '(' (expr (',' expr)*)? ')' ;
expr   : expr '*' expr | expr '+' expr | '(' expr ')' | call | name | number ;
chunk  : '<' length ':' data ':' sum '>' ;
length : NUMBER ;
data   : NAME NUMBER* ;
sum    : NUMBER ;
name   : NAME ;
number : NUMBER ;

NAME   : [a-z]+ ;
NUMBER : [0-9]+ ;
SPACE  : [ \n]+ -> skip ;
