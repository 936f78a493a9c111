//! Reads the statements of a rules file.

use winnow::Parser;
use winnow::combinator::{alt, delimited, eof, not, opt, peek, preceded, repeat, separated, terminated};

use super::ast::{
    Field, Inside, Measure, Name, Names, Path, Pattern, Piece, Quote, Rewrite, Statement, Template, TokenText,
};
use super::codec::{Checksum, Encoding, Number};
use super::expression::expression;
use super::words::{
    MAX_WEIGHT, arguments, blank, commas, hole, integer, keyword, name, path, quote, regex, sign, string, text, weight,
    word,
};
use crate::grammar::model::Layout;
use crate::grammar::read::names::{did_you_mean, quoted};
use crate::grammar::read::scan::{Failure, Input, Parsed, expect, fail, located, nested};

const KEYWORDS: [&str; 12] =
    ["include", "token", "weight", "focus", "ban", "words", "extend", "generate", "names", "require", "assume", "let"];

pub fn file(input: &mut Input<'_>) -> Parsed<Vec<Statement>> {
    let statement = expect(statement, "a statement", "docs/rules.md lists the statements");
    preceded(blank, repeat(0.., preceded(not(eof), statement))).parse_next(input)
}

fn statement(input: &mut Input<'_>) -> Parsed<Statement> {
    let statement = alt((generator, rewrite, formula, declaration)).parse_next(input)?;
    match statement {
        Statement::Names(_) => opt(word(';')).void().parse_next(input)?,
        _ => sign(";", "`;`", "a statement ends with a semicolon").parse_next(input)?,
    }
    Ok(statement)
}

fn equals<'a>() -> impl Parser<Input<'a>, (), Failure> {
    sign("=", "`=`", "the value comes after an equals sign")
}

fn some_name<'a>() -> impl Parser<Input<'a>, Name, Failure> {
    expect(name, "a name", "a name begins with a letter, or stands in angle brackets")
}

fn some_path<'a>() -> impl Parser<Input<'a>, Path, Failure> {
    expect(path, "a rule or token", "name one, or a part of one as `rule.part`")
}

fn paths<'a>() -> impl Parser<Input<'a>, Vec<Path>, Failure> {
    separated(1.., some_path(), word(','))
}

fn condition<'a>() -> impl Parser<Input<'a>, super::ast::Expression, Failure> {
    expect(expression, "a condition", r#"write one such as `a == "x"`"#)
}

fn declaration(input: &mut Input<'_>) -> Parsed<Statement> {
    let word = name(input)?;
    let factor = || preceded(equals(), expect(weight, "a number", "write one such as 3 or 0.1"));
    let generate = |extends| move |(kinds, (), body)| Statement::Generate { kinds, body, extends };
    match word.text.as_str() {
        "include" => expect(text, "a file's name", "put it in quotes").map(Statement::Include).parse_next(input),
        "token" => token(input),
        "weight" => (paths(), factor()).map(|(paths, factor)| Statement::Weight(paths, factor)).parse_next(input),
        "focus" => (paths(), factor()).map(|(paths, factor)| Statement::Focus(paths, factor)).parse_next(input),
        "ban" => paths().map(|paths| Statement::Weight(paths, 0.0)).parse_next(input),
        "words" => (paths(), equals(), templates).map(generate(false)).parse_next(input),
        "extend" => {
            let with = expect(keyword("with"), "`with`", "write `extend RULE with TEMPLATE;`");
            (paths(), with, templates).map(generate(true)).parse_next(input)
        }
        "generate" => {
            let like = expect(keyword("as"), "`as`", "write `generate RULE as TEMPLATE;`");
            (paths(), like, templates).map(generate(false)).parse_next(input)
        }
        "names" => names(input),
        kind @ ("require" | "assume") => {
            (some_name(), sign(":", "`:`", "a colon and the condition follow its name"), condition())
                .map(|(name, (), body)| Statement::Condition { name, body, is_assumed: kind == "assume" })
                .parse_next(input)
        }
        "let" => (some_name(), opt(arguments(name)), equals(), condition())
            .map(|(name, parameters, (), body)| Statement::Function {
                name,
                parameters: parameters.unwrap_or_default(),
                body,
            })
            .parse_next(input),
        other => {
            let hint = did_you_mean(other, KEYWORDS.into_iter());
            let hint =
                hint.unwrap_or_else(|| "a rewrite is `NAME: PATTERN => TEMPLATE;`, a field `RULE.PART := …;`".into());
            fail(word.origin, format!("no statement begins with {}", quoted(other)), &hint)
        }
    }
}

fn token(input: &mut Input<'_>) -> Parsed<Statement> {
    let newline = preceded(keyword("newline"), opt(preceded(keyword("or"), string)));
    let layout = alt((
        newline.map(|text| text.map_or(Layout::Newline, |(text, _)| Layout::Terminator(text))),
        keyword("indent").value(Layout::Indent),
        keyword("dedent").value(Layout::Dedent),
        keyword("empty").value(Layout::Empty),
    ));
    let text = alt((
        string.map(|(bytes, _)| TokenText::Literal(bytes)),
        regex.map(TokenText::Regex),
        layout.map(TokenText::Layout),
        keyword("never").map(|()| TokenText::Never),
    ));
    let text = expect(text, "the token's text", "write a string, a /regex/, newline, indent, dedent, empty or never");
    let (name, (), immediate, text) = (some_name(), equals(), opt(keyword("immediate")), text).parse_next(input)?;
    Ok(Statement::Token { name, text, immediate: immediate.is_some() })
}

fn names(input: &mut Input<'_>) -> Parsed<Statement> {
    (opt(name), sign("{", "`{`", "write `names KIND { define …; use …; scope …; }`")).parse_next(input)?;
    let mut names = Names::default();
    while opt(word('}')).parse_next(input)?.is_none() {
        let role = alt(["define", "use", "scope", "builtin"].map(|role| keyword(role).value(role)));
        match expect(role, "`define`, `use`, `scope`, `builtin` or `}`", "say what role comes next")
            .parse_next(input)?
        {
            "define" => names.defines.extend(paths().parse_next(input)?),
            "use" => names.uses.extend(paths().parse_next(input)?),
            "scope" => names.scopes.extend(paths().parse_next(input)?),
            _ => names.built_in.extend(commas(string.map(|(bytes, _)| bytes)).parse_next(input)?),
        }
        sign(";", "`;`", "each role ends with a semicolon").parse_next(input)?;
    }
    Ok(Statement::Names(names))
}

fn generator(input: &mut Input<'_>) -> Parsed<Statement> {
    (preceded('#', some_name()), opt(preceded(word(':'), some_path())), equals(), templates)
        .map(|(name, kind, (), body)| Statement::Generator { name, kind, body })
        .parse_next(input)
}

/// The `3 *` before a template or a rewrite.
fn times(input: &mut Input<'_>) -> Parsed<u32> {
    match opt(terminated(located(integer), word('*'))).parse_next(input)? {
        None => Ok(1),
        Some((times, _)) if (1..=MAX_WEIGHT.into()).contains(&times) => Ok(times as u32),
        Some((_, origin)) => fail(origin, "this weight is out of range", "use 1 to 1000"),
    }
}

/// Commas alone mean `any`.
fn templates(input: &mut Input<'_>) -> Parsed<Template> {
    let hint = "write text in backticks, a string, #generator or any(…)";
    expect(commas((times, template)), "a template", hint).map(Template::Any).parse_next(input)
}

fn template(input: &mut Input<'_>) -> Parsed<Template> {
    let lone = |piece, origin| Template::Text(Quote { pieces: vec![piece], origin });
    alt((
        quote.map(Template::Text),
        string.map(|(bytes, origin)| lone(Piece::Text(bytes), origin)),
        located(alt((preceded('#', name).map(Piece::Call), word(hole)))).map(|(piece, origin)| lone(piece, origin)),
        delimited((keyword("any"), word('(')), nested(templates), sign(")", "`,` or `)`", "close the bracket")),
        delimited((keyword("file"), word('(')), text, sign(")", "`)`", "close the bracket")).map(Template::File),
        located(keyword("default")).map(|((), origin)| Template::Default(origin)),
    ))
    .parse_next(input)
}

fn rewrite(input: &mut Input<'_>) -> Parsed<Statement> {
    let (weight, name, _) = (times, name, word((':', not('=')))).parse_next(input)?;
    let pattern = expect(pattern, "a pattern", "write text in backticks, or `rule(part, …)`").parse_next(input)?;
    let guard = opt(preceded(keyword("if"), condition())).parse_next(input)?;
    let template = preceded(sign("=>", "`=>`", "write `NAME: PATTERN => TEMPLATE;`"), templates).parse_next(input)?;
    Ok(Statement::Rewrite(Rewrite { name, weight, pattern, guard, template }))
}

fn pattern(input: &mut Input<'_>) -> Parsed<Pattern> {
    let binding = opt(preceded('$', name)).parse_next(input)?;
    let is_bare = binding.is_some() && opt(word('@')).parse_next(input)?.is_none();
    if opt(word("...")).parse_next(input)?.is_some() {
        return Ok(Pattern::Run(binding));
    }
    if is_bare || opt(word('*')).parse_next(input)?.is_some() {
        return Ok(Pattern::Node { binding, kind: None, inside: None });
    }
    if let Some((bytes, origin)) = opt(string).parse_next(input)? {
        let inside = Some(Inside::Text(Quote { pieces: vec![Piece::Text(bytes.clone())], origin }));
        return Ok(if binding.is_some() {
            Pattern::Node { binding, kind: None, inside }
        } else {
            Pattern::Literal(bytes)
        });
    }
    let kind = opt(path).parse_next(input)?;
    let inside =
        opt(alt((quote.map(Inside::Text), arguments(nested(pattern)).map(Inside::Parts)))).parse_next(input)?;
    if kind.is_none() && inside.is_none() {
        Err(Failure::Mismatch)
    } else {
        Ok(Pattern::Node { binding, kind, inside })
    }
}

/// A computed field or an encoded region.
fn formula(input: &mut Input<'_>) -> Parsed<Statement> {
    let joined = delimited((keyword("join"), word('(')), path, word(')')).map(|path| (path, true));
    let (target, is_joined) =
        terminated(alt((joined, path.map(|path| (path, false)))), word(":=")).parse_next(input)?;
    let hint = "write a form such as u32be(size(chunk.data))";
    let (open, close) = (|| sign("(", "`(`", hint), || sign(")", "`)`", hint));
    let operands = || separated(1.., some_path(), word('+'));

    let Some(outer) = opt(terminated(name, peek('('))).parse_next(input)? else {
        let operands = operands().parse_next(input)?;
        return Ok(Statement::Field(Field { target, number: None, measure: Measure::Copy, operands, adjustment: 0 }));
    };
    if let Some(&(_, encoding)) = Encoding::NAMES.iter().find(|(name, _)| *name == outer.text) {
        let content = delimited(open(), some_path(), close()).parse_next(input)?;
        return Ok(Statement::Region { carrier: target, is_joined, encoding, content });
    }
    let Some(mut number) = Number::named(&outer.text).filter(|_| !is_joined) else {
        let hint =
            "numbers: u8, u16be to u64le, varint, octal, decimal, hex; encodings, also for join: zlib, deflate, base64";
        return fail(outer.origin, format!("{} is no way to write this", quoted(&outer.text)), hint);
    };
    let measure = measure(&preceded(open(), some_name()).parse_next(input)?)?;
    let operands = delimited(open(), operands(), close()).parse_next(input)?;
    let adjustment = alt((preceded(word('+'), integer), preceded(word('-'), integer).map(|amount| -amount)));
    let adjustment = opt(adjustment).parse_next(input)?.unwrap_or(0);
    if let Number::Text { width, .. } = &mut number {
        *width = opt(preceded(word(','), integer)).parse_next(input)?.unwrap_or(0).min(64) as usize;
    }
    close().parse_next(input)?;
    Ok(Statement::Field(Field { target, number: Some(number), measure, operands, adjustment }))
}

fn measure(name: &Name) -> Parsed<Measure> {
    let plain =
        [("size", Measure::Size), ("count", Measure::Count), ("index", Measure::Index), ("offset", Measure::Offset)];
    let all =
        plain.into_iter().chain(Checksum::ALL.iter().map(|&checksum| (checksum.name, Measure::Checksum(checksum))));
    if let Some((_, measure)) = all.clone().find(|(known, _)| *known == name.text) {
        return Ok(measure);
    }
    let names = all.map(|(known, _)| known);
    let hint = did_you_mean(&name.text, names.clone())
        .unwrap_or_else(|| format!("use {}", names.collect::<Vec<_>>().join(", ")));
    fail(name.origin.clone(), format!("{} is nothing that a field can hold", quoted(&name.text)), &hint)
}
