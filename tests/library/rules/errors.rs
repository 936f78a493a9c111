use super::{CALC, calc, try_load};

#[test]
fn errors_point_into_the_rules_file_and_say_what_to_do() {
    for (rules, expected) in [
        ("ban statment;", "did you mean `statement`?"),
        ("words call.NAM = \"a\";", "did you mean `NAME`?"),
        ("#stop : halt = `halt;`; extend statement with #stpo;", "did you mean `stop`?"),
        ("wieght halt = 2;", "did you mean `weight`?"),
        ("extend expr with `1 + * 2`;", "does not allow \"* 2\""),
        ("extend expr with `f(1`;", "ends too early"),
        ("words NUMBER = \"one\";", "is not the token `NUMBER`"),
        ("#a : expr = `(#a)`;", "never ends"),
        ("#a : expr = `1`; #a : expr = `2`;", "defined twice"),
        ("r: `f($x)` => `g($y)`;", "`$y`, which nothing binds"),
        ("#a : expr = `$x`; extend expr with #a;", "`$x`, which nothing binds"),
        ("r: $x@halt => `halt; halt;`, `halt; say * 2;`;", "does not allow \"* 2;\""),
        ("r: $x => `1`;", "what kind of node"),
        ("#text = \"1\"; extend expr with `1 #text 2`;", "does not parse"),
        ("require c: expr.exist(e, true);", "did you mean `exists`?"),
        ("let f(x) = f(x); require c: f(1);", "cannot call itself"),
        ("call.NAME := u8(size(block));", "parts of one rule"),
        ("call.NAME := decimal(size(call));", "depends on itself"),
        ("include \"missing.rules\";", "missing.rules"),
        ("extend expr with `1;", "never ends"),
    ] {
        let message = try_load("Calc.g4", CALC, &format!("\n\n{rules}")).unwrap_err().to_string();
        assert!(message.contains("my.rules:3") && message.contains(expected), "{rules}\n{message}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, core: &str| format!("{}{core}{}", open.repeat(50_000), ")".repeat(50_000));
    for rules in [
        format!("require c: {};", nested("(", "1")),
        format!("words NAME = {};", nested("any(", "\"a\"")),
        format!("r: {} => `1`;", nested("expr(", "*")),
    ] {
        assert!(try_load("Calc.g4", CALC, &rules).unwrap_err().to_string().contains("100"));
    }
}

#[test]
fn a_rewrite_that_can_never_match_is_warned_of() {
    let warnings = |rules| calc(rules).warnings().into_iter().filter(|text| text.contains("can never match")).count();
    assert_eq!(warnings(r#"r: declaration(NAME, "+", *) => `halt;`;"#), 1);
    assert_eq!(warnings("r: call(block) => `f()`;"), 1);
    assert_eq!(warnings("r: $x@unused => `never`;"), 1);
    assert_eq!(warnings(r#"r: call(NAME, "(", NUMBER) => `f()`; s: expr(*, "+", call) => `1`;"#), 0);
}
