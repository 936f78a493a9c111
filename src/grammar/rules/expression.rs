//! Reads guards and conditions, which are written in a subset of CEL.

use winnow::Parser;
use winnow::combinator::{alt, delimited, not, opt, preceded, terminated};

use super::ast::{Expression, Name};
use super::words::{arguments, commas, integer, keyword, name, sign, string, word};
use crate::grammar::diagnostic::Origin;
use crate::grammar::model::MAX_NESTING;
use crate::grammar::read::scan::{Input, Parsed, expect, fail, here, located, nested};

/// From the loosest to the tightest. Longer signs come before their prefixes.
const LEVELS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">", "in"], &["+", "-"], &["*", "/", "%"]];

pub fn expression(input: &mut Input<'_>) -> Parsed<Expression> {
    let condition = operation(input, 0)?;
    let Some((_, origin)) = opt(word(located('?'))).parse_next(input)? else { return Ok(condition) };
    let colon = sign(":", "`:`", "write `condition ? a : b`");
    let (then, (), otherwise) = (nested(expression), colon, nested(expression)).parse_next(input)?;
    Ok(call("?:", origin, vec![condition, then, otherwise]))
}

fn call(sign: &str, origin: Origin, arguments: Vec<Expression>) -> Expression {
    Expression::Call { name: Name { text: sign.to_owned(), origin }, arguments }
}

/// A chain nests too, and evaluation recurses on it.
fn lengthen(input: &Input<'_>, len: &mut usize) -> Parsed<()> {
    *len += 1;
    if *len > MAX_NESTING {
        return fail(here(input), format!("this chain has more than {MAX_NESTING} parts"), "split it with `let`");
    }
    Ok(())
}

fn operation(input: &mut Input<'_>, level: usize) -> Parsed<Expression> {
    let Some(signs) = LEVELS.get(level) else { return unary(input) };
    let (mut left, mut len) = (operation(input, level + 1)?, 0);
    'chain: loop {
        for &sign in *signs {
            let origin = here(input);
            let found = if sign == "in" {
                opt(keyword(sign)).parse_next(input)
            } else {
                opt(word(sign).void()).parse_next(input)
            };
            if found?.is_some() {
                lengthen(input, &mut len)?;
                let right = |input: &mut Input<'_>| operation(input, level + 1);
                let right = expect(right, "a value", "an operator has two sides").parse_next(input)?;
                left = call(sign, origin, vec![left, right]);
                continue 'chain;
            }
        }
        return Ok(left);
    }
}

fn unary(input: &mut Input<'_>) -> Parsed<Expression> {
    match opt(word(located(alt((terminated('!', not('=')), '-'))))).parse_next(input)? {
        Some(('!', origin)) => Ok(call("!", origin, vec![nested(unary).parse_next(input)?])),
        Some((_, origin)) => Ok(call("-", origin, vec![Expression::Integer(0), nested(unary).parse_next(input)?])),
        None => postfix(input),
    }
}

fn postfix(input: &mut Input<'_>) -> Parsed<Expression> {
    let (mut value, mut len) = (primary(input)?, 0);
    loop {
        lengthen(input, &mut len)?;
        let (origin, close) = (here(input), sign("]", "`]`", "close the bracket"));
        if let Some(index) = opt(delimited(word('['), nested(expression), close)).parse_next(input)? {
            value = call("[]", origin, vec![value, index]);
            continue;
        }
        let member = preceded(word('.'), (name, opt(arguments(nested(expression)))));
        value = match opt(member).parse_next(input)? {
            Some((name, Some(rest))) => Expression::Call { name, arguments: [vec![value], rest].concat() },
            Some((name, None)) => Expression::Member(Box::new(value), name),
            None => return Ok(value),
        };
    }
}

fn primary(input: &mut Input<'_>) -> Parsed<Expression> {
    let list = delimited(word('['), opt(commas(nested(expression))), sign("]", "`,` or `]`", "close the list"));
    let named =
        (preceded(opt('$'), name), opt(arguments(nested(expression)))).map(|(name, arguments)| match arguments {
            Some(arguments) => Expression::Call { name, arguments },
            None => Expression::Variable(name),
        });
    alt((
        integer.map(Expression::Integer),
        string.map(|(bytes, _)| Expression::Text(bytes)),
        keyword("true").value(Expression::Integer(1)),
        keyword("false").value(Expression::Integer(0)),
        list.map(|items| Expression::List(items.unwrap_or_default())),
        delimited(word('('), nested(expression), sign(")", "`)`", "close the bracket")),
        named,
    ))
    .parse_next(input)
}
