parser grammar ShopParser;
options { tokenVocab = ShopLexer; }

greeting : HELLO EOF ;
order : BUY OPEN goods CLOSE EOF ;
goods : OPEN goods CLOSE | FRUIT ;
