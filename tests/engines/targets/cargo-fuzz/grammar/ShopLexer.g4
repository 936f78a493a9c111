lexer grammar ShopLexer;

HELLO : 'hello' ;
BUY : 'buy' ;
FRUIT : [a-z]+ ;
OPEN : '(' ;
CLOSE : ')' ;
