lexer grammar ShopLexer;

HELLO : 'hello' ;
BUY : 'buy' ;
FRUIT : 'apples' | 'quinces' ;
OPEN : '(' ;
CLOSE : ')' ;
