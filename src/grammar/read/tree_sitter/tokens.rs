//! Finds a grammar's tokens as tree-sitter does, so that each symbol of its parser is one rule or token of the model.

use rustc_hash::FxHashMap;

use super::syntax::{File, Form, Node};
use super::{parts, pattern};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{ContextualToken, Expr, Kind, Rule, RuleId, SymbolName, TokenId};
use crate::grammar::read::names::quoted;
use crate::grammar::read::table::RuleTable;

/// Every token, in the order of tree-sitter's symbols, and what each name of the grammar refers to.
#[derive(Default)]
pub struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    by_content: FxHashMap<&'a Form, TokenId>,
    /// Rules that are one token, and externals.
    by_name: FxHashMap<&'a str, TokenId>,
}

pub struct Token<'a> {
    pub model: ContextualToken,
    /// What tree-sitter calls it, aliases apart.
    pub symbol: SymbolName,
    /// Whether it makes a node without an alias.
    pub is_visible: bool,
    /// Whether no text matches it.
    is_void: bool,
    /// Its first use; for an external that nothing defines, the declaration.
    pub node: &'a Node,
    uses: usize,
}

impl<'a> Tokens<'a> {
    /// `table` holds the file's rules, and gains a lexical one for each token. `used` tells which tree-sitter keeps.
    pub fn extract(file: &'a File, used: &[bool], table: &mut RuleTable) -> Result<Self, Diagnostic> {
        let mut tokens = Self::default();
        let rules = |is_used| (0..used.len()).filter(move |&index| used[index] == is_used);
        rules(true).for_each(|index| tokens.collect(&file.rules[index].body, &file.rules[index].name));
        file.externals.iter().for_each(|external| tokens.collect(external, ""));
        rules(true).for_each(|index| tokens.absorb(file, index));
        // Rules that tree-sitter drops must not change the others, but they can still be the start.
        rules(false).for_each(|index| tokens.collect(&file.rules[index].body, &file.rules[index].name));
        rules(false).for_each(|index| tokens.absorb(file, index));
        for extra in file.extras.iter().filter(|extra| !matches!(extra.form, Form::Symbol(_))) {
            tokens.intern(extra, String::new);
        }
        for token in &mut tokens.all {
            token.define(table)?;
        }
        for external in &file.externals {
            tokens.declare_external(external, table);
        }
        Ok(tokens)
    }

    /// What a symbol or a token refers to.
    pub fn resolve(&self, node: &Node, table: &RuleTable) -> Result<Kind, Diagnostic> {
        match (self.find(node), &node.form) {
            (Some(token), _) => Ok(Kind::Token(token)),
            (None, Form::Symbol(name)) => table.resolve(name, &node.origin).map(Kind::Rule),
            (None, _) => unreachable!("every token was collected"),
        }
    }

    /// A reference, unless it is to a token that no text matches.
    pub fn reference(&self, kind: Kind) -> Option<Expr> {
        match kind {
            Kind::Rule(rule) => Some(Expr::Rule(rule)),
            Kind::Token(token) => (!self.all[token.0].is_void).then_some(Expr::Token(token)),
        }
    }

    pub fn find(&self, node: &Node) -> Option<TokenId> {
        match &node.form {
            Form::Symbol(name) => self.named(name),
            _ => self.by_content.get(content(node)).copied(),
        }
    }

    pub fn named(&self, name: &str) -> Option<TokenId> {
        self.by_name.get(name).copied()
    }

    fn collect(&mut self, body: &'a Node, rule: &str) {
        let mut unnamed = 0;
        body.walk(&mut |node| {
            if node.is_token() {
                let id = self.intern(node, || {
                    unnamed += 1;
                    format!("{rule}_token{unnamed}")
                });
                self.all[id.0].uses += 1;
            }
        });
    }

    fn intern(&mut self, node: &'a Node, invent_name: impl FnOnce() -> String) -> TokenId {
        *self.by_content.entry(content(node)).or_insert_with(|| {
            let symbol = match node.core() {
                Form::String(text) => SymbolName { text: text.clone(), anonymous: true },
                _ => SymbolName { text: invent_name(), anonymous: false },
            };
            let name = match node.core() {
                Form::String(text) => format!("{text:?}"),
                _ => format!("/{}/", spell(node)),
            };
            self.all.push(Token::new(name, node, symbol));
            TokenId(self.all.len() - 1)
        })
    }

    /// Makes a rule the token that is its whole body, if nothing else uses that token.
    fn absorb(&mut self, file: &'a File, index: usize) {
        let rule = &file.rules[index];
        let Some(id) = self.find(&rule.body).filter(|_| index > 0 && rule.body.is_token()) else { return };
        let (token, is_hidden) = (&mut self.all[id.0], rule.name.starts_with('_'));
        // A literal makes a node, which the name of a hidden rule would take away.
        if token.uses == 1 && !(is_hidden && token.symbol.anonymous) {
            token.model.name.clone_from(&rule.name);
            token.model.origin = Some(rule.origin.clone());
            token.model.rule = Some(RuleId(index));
            token.symbol = SymbolName { text: rule.name.clone(), anonymous: false };
            token.is_visible = !is_hidden;
            self.by_name.insert(&rule.name, id);
        }
    }

    fn declare_external(&mut self, node: &'a Node, table: &RuleTable) {
        if let Form::Symbol(name) = &node.form
            && table.find(name).is_none()
            && self.named(name).is_none()
        {
            self.by_name.insert(name, TokenId(self.all.len()));
            let token = Token::new(name.clone(), node, SymbolName { text: name.clone(), anonymous: false });
            self.all.push(Token { is_visible: !name.starts_with('_'), ..token });
        }
        if let Some(id) = self.find(node) {
            self.all[id.0].model.external = true;
        }
    }
}

impl<'a> Token<'a> {
    fn new(name: String, node: &'a Node, symbol: SymbolName) -> Self {
        let (origin, immediate) = (Some(node.origin.clone()), matches!(node.form, Form::Token { immediate: true, .. }));
        let model = ContextualToken { name, origin, rule: None, immediate, external: false, layout: None };
        Self { model, is_visible: symbol.anonymous, symbol, is_void: false, node, uses: 0 }
    }

    fn define(&mut self, table: &mut RuleTable) -> Result<(), Diagnostic> {
        let ContextualToken { name, rule, .. } = &mut self.model;
        let id = *rule.get_or_insert_with(|| table.add_unnamed(Rule::new(name.as_str(), Vec::new(), None)));
        let choices = match text(self.node)? {
            Some(Expr::Choice(choices)) => choices,
            other => other.into_iter().collect(),
        };
        self.is_void = choices.is_empty();
        let rule = &mut table.rules[id.0];
        rule.alternatives = choices.into_iter().map(|choice| parts::into_terms(choice).into()).collect();
        (rule.lexical, rule.hidden) = (true, !self.is_visible);
        Ok(())
    }
}

/// What makes two tokens one. `token(x)` is `x`, unless it has a precedence or the like.
fn content(node: &Node) -> &Form {
    match &node.form {
        Form::Token { immediate: false, content } if !matches!(content.form, Form::Noted(..) | Form::Token { .. }) => {
            &content.form
        }
        form => form,
    }
}

/// What a part of a token matches.
fn text(node: &Node) -> Result<Option<Expr>, Diagnostic> {
    let all = |members: &[Node]| members.iter().map(text).collect::<Result<Vec<_>, _>>();
    let misplaced = |what: String| {
        Diagnostic::new(format!("{what} stands inside a token"), node.origin.clone())
            .with_hint("a token holds only strings and patterns")
    };
    Ok(match &node.form {
        Form::Blank => Some(parts::EMPTY),
        Form::String(text) => Some(Expr::Literal(text.clone().into_bytes())),
        Form::Pattern { source, ignores_case } => pattern::read(source, *ignores_case).map_err(|cause| {
            Diagnostic::new(format!("cannot read this pattern: {cause}"), node.origin.clone())
                .with_hint("tree-sitter takes JavaScript's patterns, less assertions, look-around and back-references")
        })?,
        Form::Sequence(members) => parts::sequence(all(members)?),
        Form::Choice(members) => parts::choice(all(members)?),
        Form::Repeat { min, item } => parts::repeat(text(item)?, *min, None),
        Form::Token { content, .. } | Form::Noted(_, content) => text(content)?,
        Form::Symbol(name) => return Err(misplaced(format!("the rule {}", quoted(name)))),
        Form::End => return Err(misplaced("the end of the input".to_owned())),
    })
}

/// A token as one pattern, for people to read.
fn spell(node: &Node) -> String {
    let all = |separator| node.children().iter().map(spell).collect::<Vec<_>>().join(separator);
    match &node.form {
        Form::String(text) => regex_syntax::escape(text).replace('\n', r"\n").replace('\r', r"\r"),
        Form::Pattern { source, .. } => source.clone(),
        Form::Choice(_) => format!("({})", all("|")),
        Form::Repeat { min, .. } => format!("({}){}", all(""), if *min == 0 { '*' } else { '+' }),
        _ => all(""),
    }
}
