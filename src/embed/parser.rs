//! A tree-sitter grammar's parser, scanner and headers as one stretch of C.

use super::c_text::{identifier_part, is_identifier, string};
use crate::Error;
use crate::grammar::Grammar;
use crate::grammar::bundle::SourceFile;
use crate::grammar::compiled::sources::{PARSER, SCANNERS, included};
use crate::grammar::model::Lexing;

const SCANNER_FUNCTIONS: [&str; 5] = ["create", "destroy", "scan", "serialize", "deserialize"];

/// Headers that include one another can multiply.
const MAX_LEN: usize = 256 << 20;

#[derive(Default)]
pub struct ParserSource<'a> {
    /// Defines `NAME_language`. `None` if the grammar runs without a parser of its own.
    pub code: Option<String>,
    /// The names of the bundle's files that make up the parser.
    pub files: Vec<&'a str>,
}

impl<'a> ParserSource<'a> {
    pub fn new(grammar: &'a Grammar, name: &str) -> Result<Self, Error> {
        let mut inliner = Inliner { files: grammar.bundle().files(), name, open: Vec::new(), seen: Vec::new() };
        let (Lexing::Contextual(lexing), Some(parser)) = (&grammar.model().lexing, inliner.find(&[PARSER])) else {
            return Ok(Self::default());
        };
        let scanner = inliner.find(&SCANNERS);
        let (mut parser_code, mut scanner_code) = (String::new(), String::new());
        inliner.inline(parser, &mut parser_code)?;
        scanner.map(|scanner| inliner.inline(scanner, &mut scanner_code)).transpose()?;
        if lexing.parser.is_none() {
            return Ok(Self { code: None, files: inliner.seen });
        }

        let function = format!("tree_sitter_{}", lexing.name);
        if scanner.is_some_and(|scanner| !scanner.name.ends_with(".c")) || !is_identifier(&function) {
            let advice = "name its src/grammar.json in place of its folder, and gmut's own parser serves";
            return Err(Error::Setting(format!("only a parser and scanner in plain C can be embedded: {advice}")));
        }
        let for_each = |line: &dyn Fn(&str) -> String| SCANNER_FUNCTIONS.map(line).concat();
        let own_macros = parser.text.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
        let code = format!(
            include_str!("parser.c.in"),
            name = name,
            function = function,
            parser = parser_code,
            scanner = scanner_code,
            rename_calls = for_each(&|verb| format!(
                "#define {function}_external_scanner_{verb} {name}_call_{verb}\n\
                 #pragma redefine_extname {name}_call_{verb} {name}_scanner_{verb}\n"
            )),
            rename_definitions = for_each(&|verb| format!(
                "#undef {function}_external_scanner_{verb}\n\
                 #define {function}_external_scanner_{verb} {name}_scanner_{verb}\n"
            )),
            forget_macros = own_macros.map(|name| format!("#undef {name}\n")).collect::<String>(),
        );
        Ok(Self { code: Some(code), files: inliner.seen })
    }
}

/// Puts the bundle's files in the place of the lines that include them.
struct Inliner<'a, 'n> {
    files: &'a [SourceFile],
    name: &'n str,
    /// The files being written, outermost first.
    open: Vec<&'a str>,
    seen: Vec<&'a str>,
}

impl<'a> Inliner<'a, '_> {
    fn find(&self, names: &[impl AsRef<str>]) -> Option<&'a SourceFile> {
        names.iter().find_map(|name| self.files.iter().find(|file| file.name == name.as_ref()))
    }

    fn inline(&mut self, file: &'a SourceFile, out: &mut String) -> Result<(), Error> {
        /// As in C compilers.
        const MAX_DEPTH: usize = 200;
        // A file that comes to include itself has a guard, or it would not compile.
        if self.open.contains(&file.name.as_str()) {
            return Ok(());
        }
        if out.len() > MAX_LEN || self.open.len() > MAX_DEPTH {
            return Err(Error::Limit(format!(
                "the parser's headers are too large or too deep to embed, at {}",
                file.name
            )));
        }
        if !self.seen.contains(&file.name.as_str()) {
            self.seen.push(&file.name);
        }
        self.open.push(&file.name);
        // The 3 marks a system header, whose warnings are not the user's to mend.
        let line_marker = |number: usize| format!("# {number} {} 3\n", string(file.name.as_bytes()));
        let mut is_guarded = false;
        *out += &line_marker(1);
        for (index, line) in file.text.lines().enumerate() {
            let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
            if let Some(header) =
                included(&file.name, line).find_map(|places| self.find(&places)).filter(|_| !directive.is_empty())
            {
                self.inline(header, out)?;
                *out += &line_marker(index + 2);
            } else if directive.split_whitespace().take(2).eq(["pragma", "once"])
                && !std::mem::replace(&mut is_guarded, true)
            {
                let number = self.seen.iter().position(|&name| name == file.name).unwrap_or_default();
                let guard = format!("{}_once_{number}_{}", self.name, identifier_part(&file.name));
                *out += &format!("#ifndef {guard}\n#define {guard}\n{}", line_marker(index + 2));
            } else {
                out.extend([line, "\n"]);
            }
        }
        *out += if is_guarded { "\n#endif\n" } else { "\n" };
        self.open.pop();
        Ok(())
    }
}
