//! The syntax of a `.g4` file. Lexer and parser rules share it; lowering refuses what one kind may not hold.

use winnow::Parser;
use winnow::combinator::{alt, delimited, empty, eof, not, opt, preceded, repeat, separated, terminated};

use super::ast::{Branch, Command, Definition, Element, File, Kind, Name, Options, Set};
use super::words::{action, arguments, gap, host_string, keyword, literal, name, number, range, set, spelling, symbol};
use crate::grammar::bundle::FileId;
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::read::scan::{Failure, Input, Parsed, expect, fail, here, nested, parse_file};

const RULE_HINT: &str = "a rule looks like: name : 'text' other* | TOKEN ;";

pub fn parse(id: FileId, text: &str) -> Result<File, Diagnostic> {
    parse_file(id, text, preceded(gap, file))
}

fn file(input: &mut Input<'_>) -> Parsed<File> {
    let kind =
        alt((keyword("lexer").value(Kind::Lexer), keyword("parser").value(Kind::Parser), empty.value(Kind::Combined)));
    let header = (kind, delimited(keyword("grammar"), name, semicolon()));
    let (kind, title) = expect(header, "`grammar Name;`", "an ANTLR4 file begins with its name").parse_next(input)?;
    let mut file = File::new(kind, title);

    while opt(eof).parse_next(input)?.is_none() {
        if let Some(options) = opt(options).parse_next(input)? {
            file.options.0.extend(options.0);
        } else if let Some(imports) = opt(imports).parse_next(input)? {
            file.imports.extend(imports);
        } else if let Some(tokens) = opt(name_list("tokens")).parse_next(input)? {
            file.tokens.extend(tokens);
        } else if let Some(mode) = opt(delimited(keyword("mode"), name, semicolon())).parse_next(input)? {
            file.modes.push(mode);
        } else if opt(alt((name_list("channels").void(), named_action))).parse_next(input)?.is_none() {
            let mode = file.modes.last().map(|mode| mode.text.clone());
            file.rules.push(Definition { mode, ..definition(input)? });
        }
    }
    Ok(file)
}

fn semicolon<'a>() -> impl Parser<Input<'a>, (), Failure> {
    expect(symbol(";"), "`;`", "every rule and declaration ends with a semicolon")
}

fn options(input: &mut Input<'_>) -> Parsed<Options> {
    let option = terminated((name, preceded(symbol("="), option_value)), semicolon());
    let close = expect(symbol("}"), "an option or `}`", "options look like: options { tokenVocab = MyLexer; }");
    delimited((keyword("options"), symbol("{")), repeat(0.., option), close).map(Options).parse_next(input)
}

fn option_value(input: &mut Input<'_>) -> Parsed<Name> {
    let qualified = terminated(name, repeat::<_, _, (), _, _>(0.., (symbol("."), name)));
    alt((qualified, number, spelling(alt((host_string('\''), host_string('"'), action))))).parse_next(input)
}

/// `<assoc=right>` and the like; none, if there is no `<`.
fn element_options(input: &mut Input<'_>) -> Parsed<Options> {
    let option = (name, opt(preceded(symbol("="), option_value))).map(|(key, value)| Some((key, value?)));
    let close = expect(symbol(">"), "`>`", "options look like: <assoc=right>");
    let options: Option<Vec<_>> =
        opt(delimited(symbol("<"), separated(0.., option, symbol(",")), close)).parse_next(input)?;
    Ok(Options(options.into_iter().flatten().flatten().collect()))
}

fn imports(input: &mut Input<'_>) -> Parsed<Vec<Name>> {
    let import = preceded(opt((name, symbol("="))), name);
    delimited(keyword("import"), separated(1.., import, symbol(",")), semicolon()).parse_next(input)
}

fn name_list<'a>(title: &'static str) -> impl Parser<Input<'a>, Vec<Name>, Failure> {
    let close = expect(symbol("}"), "a name or `}`", "the list looks like: { FIRST, SECOND }");
    delimited((keyword(title), symbol("{")), repeat(0.., terminated(name, opt(symbol(",")))), close)
}

/// `@header { ... }`, `@lexer::members { ... }`, `@init { ... }`.
fn named_action(input: &mut Input<'_>) -> Parsed<()> {
    let rest = expect((name, opt((symbol("::"), name)), action), "a named action", "it looks like: @members { ... }");
    (symbol("@"), rest).void().parse_next(input)
}

fn definition(input: &mut Input<'_>) -> Parsed<Definition> {
    let visibility = alt((keyword("public"), keyword("private"), keyword("protected")));
    let modifiers: Vec<_> =
        repeat(0.., alt((keyword("fragment").value(true), visibility.value(false)))).parse_next(input)?;
    let title = expect(name, "a rule", RULE_HINT).parse_next(input)?;

    let throws = (keyword("throws"), separated::<_, _, (), _, _, _, _>(1.., option_value, symbol(",")));
    let signature = alt((preceded(opt(alt((keyword("returns"), keyword("locals")))), arguments), throws.void()));
    repeat::<_, _, (), _, _>(0.., signature).parse_next(input)?;
    let (options, has_actions) = prequel(input)?;

    expect(symbol(":"), "`:` after the name of the rule", RULE_HINT).parse_next(input)?;
    let branches = terminated(branches, semicolon()).parse_next(input)?;
    let handler = (alt(((keyword("catch"), arguments).void(), keyword("finally"))), action);
    repeat::<_, _, (), _, _>(0.., handler).parse_next(input)?;

    Ok(Definition {
        name: title,
        is_fragment: modifiers.contains(&true),
        mode: None,
        case_insensitive: options.case_insensitive(),
        has_host_code: has_actions || branches.iter().any(|branch| branch.has_host_code),
        branches,
    })
}

/// The options before the colon of a rule or group, and whether there are actions among them.
fn prequel(input: &mut Input<'_>) -> Parsed<(Options, bool)> {
    let parts: Vec<_> = repeat(0.., alt((options.map(Some), named_action.map(|()| None)))).parse_next(input)?;
    let has_actions = parts.iter().any(Option::is_none);
    Ok((Options(parts.into_iter().flatten().flat_map(|options| options.0).collect()), has_actions))
}

fn branches(input: &mut Input<'_>) -> Parsed<Vec<Branch>> {
    separated(1.., branch, symbol("|")).parse_next(input)
}

fn branch(input: &mut Input<'_>) -> Parsed<Branch> {
    let right_associative = element_options(input)?.get("assoc").is_some_and(|value| value.text == "right");
    let empty_action = (symbol("{"), symbol("}")).value(false);
    let code = terminated(alt((empty_action, action.value(true))), (opt(symbol("?")), element_options));
    let part = alt((element.map(|it| (holds_host_code(&it), Some(it))), code.map(|is_code| (is_code, None))));
    let parts: Vec<_> = repeat(0.., part).parse_next(input)?;
    let has_host_code = parts.iter().any(|&(has_host_code, _)| has_host_code);
    let commands = opt(preceded(symbol("->"), separated(1.., command, symbol(",")))).parse_next(input)?;
    let label = opt(preceded(symbol("#"), expect(name, "a label", "it looks like: # Name"))).parse_next(input)?;
    Ok(Branch {
        elements: parts.into_iter().filter_map(|(_, element)| element).collect(),
        label: label.map(|label| label.text),
        right_associative,
        commands: commands.unwrap_or_default(),
        has_host_code,
    })
}

fn holds_host_code(element: &Element) -> bool {
    match element {
        Element::Group(branches) => branches.iter().any(|branch| branch.has_host_code),
        Element::Repeat { item, .. } | Element::Labelled(_, item) => holds_host_code(item),
        _ => false,
    }
}

fn command(input: &mut Input<'_>) -> Parsed<Command> {
    let command = (name, opt(delimited(symbol("("), alt((name, number)), symbol(")"))));
    let (name, argument) = expect(command, "a lexer command", "for example: -> skip").parse_next(input)?;
    Ok(Command { name, argument })
}

fn element(input: &mut Input<'_>) -> Parsed<Element> {
    let label = opt(terminated(name, alt((symbol("="), symbol("+="))))).parse_next(input)?;
    let item = match label {
        Some(label) => {
            let item = expect(atom, "something to label", RULE_HINT).parse_next(input)?;
            Element::Labelled(label.text, Box::new(item))
        }
        None => atom(input)?,
    };
    let bounds = alt((symbol("?").value((0, Some(1))), symbol("*").value((0, None)), symbol("+").value((1, None))));
    Ok(match opt((bounds, opt(symbol("?")))).parse_next(input)? {
        Some(((min, max), lazy)) => Element::Repeat { item: Box::new(item), min, max, greedy: lazy.is_none() },
        None => item,
    })
}

fn atom(input: &mut Input<'_>) -> Parsed<Element> {
    let origin = here(input);
    let excluded = nested(expect(atom, "a set after `~`", "for example: ~[a-z] or ~(COMMA | SEMI)"));
    let atom = alt((
        reference,
        literal_or_range,
        set.map(|(set, origin)| Element::Set(set, origin)),
        symbol(".").map(|()| Element::Not(Vec::new(), origin.clone())),
        preceded(symbol("~"), excluded).map(|excluded| Element::Not(vec![excluded], origin.clone())),
        preceded(symbol("("), nested(group)),
    ));
    terminated(atom, element_options).parse_next(input)
}

fn reference(input: &mut Input<'_>) -> Parsed<Element> {
    // A name before a colon begins the next rule, which puts the complaint about a missing `;` there.
    let name = terminated(name, not(symbol(":"))).parse_next(input)?;
    if !name.is_lexical() {
        opt(arguments).parse_next(input)?;
    }
    Ok(Element::Name(name))
}

fn literal_or_range(input: &mut Input<'_>) -> Parsed<Element> {
    const HINT: &str = "a range looks like 'a'..'z'";
    let (first, last) = (literal, opt(preceded(symbol(".."), expect(literal, "a literal", HINT)))).parse_next(input)?;
    let Some(last) = last else { return Ok(Element::Literal(first)) };
    let mut origin = first.spelling.origin;
    origin.span.end = last.spelling.origin.span.end;
    let (&[low], &[high]) = (first.code_points.as_slice(), last.code_points.as_slice()) else {
        return fail(origin, "each end of a range is one character", HINT);
    };
    Ok(Element::Set(Set { ranges: vec![range(low, high, origin.clone())?], properties: Vec::new() }, origin))
}

fn group(input: &mut Input<'_>) -> Parsed<Element> {
    opt((prequel, symbol(":"))).parse_next(input)?;
    let close = expect(symbol(")"), "`)`", "close each group before the rule ends");
    terminated(branches, close).map(Element::Group).parse_next(input)
}
