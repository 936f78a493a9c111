//! What rules files add to a view, in the form in which it is used.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::operators::{Binds, Operand};
use super::{Literal, Symbol, SymbolId, Term, View};
use crate::grammar::rules::ast::Measure;
use crate::grammar::rules::codec::{Encoding, Number};

#[derive(Debug, Default)]
pub struct Rules {
    pub generators: Vec<Generator>,
    /// The symbols from this index on stand for named generators and templates, and are in no tree.
    pub first_generator: usize,
    /// Those of all recipes.
    pub ops: Vec<Op>,
    pub rewrites: Vec<Rewrite>,
    /// How many names all patterns bind.
    pub bindings: usize,
    pub namespaces: Vec<Namespace>,
    /// Those of one host are together, each after those that it depends on.
    pub fields: Vec<Field>,
    pub regions: Vec<Region>,
    /// The assumed ones come last.
    pub conditions: Vec<Condition>,
    /// Whether anything is banned or made rarer.
    pub has_weights: bool,
    /// Whether any field steers the parser.
    pub steers: bool,
}

impl Rules {
    /// The conditions that make an input valid.
    pub fn required(&self) -> &[Condition] {
        &self.conditions[..self.conditions.partition_point(|condition| !condition.is_assumed)]
    }

    /// Whether edits have anything to recompute.
    #[inline]
    pub fn has_formulas(&self) -> bool {
        !self.fields.is_empty() || !self.regions.is_empty()
    }

    pub fn recipe_ops(&self, first: u32) -> impl Iterator<Item = Op> {
        self.ops[first as usize..].iter().copied().take_while(|op| !matches!(op, Op::End))
    }
}

impl View {
    pub fn fields_of(&self, host: SymbolId) -> &[Field] {
        let Range { start, end } = self[host].roles.fields;
        &self.rules.fields[start as usize..end as usize]
    }

    /// The list whose items a count of `symbol` counts: itself, or the one that is all it holds.
    pub fn counted_list(&self, symbol: SymbolId) -> Option<SymbolId> {
        const MOST_WRAPPERS: usize = 4;
        let inside = |&outer: &SymbolId| match self[outer].choice()?.alternatives[..] {
            [only] => self.only_symbol(only.slot),
            _ => None,
        };
        let mut chain =
            std::iter::successors(Some(symbol), inside).take(MOST_WRAPPERS).take_while(|&inner| !self[inner].is_item);
        chain.find(|&inner| self[inner].list().is_some())
    }

    /// Whether all its texts are to come from a list of words, or it is a token and they come from templates.
    pub fn is_closed(&self, symbol: &Symbol) -> bool {
        let generator = symbol.roles.generator.map(|generator| &self.rules.generators[generator as usize]);
        generator.is_some_and(|generator| generator.is_exclusive && (symbol.is_token() || generator.is_word_list))
    }

    /// Whether the parts of its nodes count as parts of their parent.
    pub fn is_transparent(&self, symbol: SymbolId) -> bool {
        let symbol = &self[symbol];
        !symbol.is_token()
            && (symbol.rule.is_none() || symbol.is_hidden || symbol.list().is_some() && !symbol.is_visible)
    }
}

/// What a symbol has to do with the rules.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// Writes it in place of its own alternatives.
    pub generator: Option<u32>,
    /// How often mutation picks it, beside others.
    pub focus: Option<f32>,
    /// The fields that its nodes hold.
    pub fields: Range<u32>,
    /// The field that gives its size, or its number of items.
    pub steered_by: Option<u32>,
    /// The region that its node is.
    pub region: Option<u32>,
    /// Whether it is a computed field.
    pub is_sealed: bool,
}

/// A weighted choice among templates.
#[derive(Debug, Default)]
pub struct Generator {
    pub recipes: Vec<Recipe>,
    /// Indices of recipes, each as often as it weighs.
    pub draws: Vec<u32>,
    /// The recipe that ends soonest. With `None`, the grammar's own alternatives serve when the budget is spent.
    pub shortest: Option<u32>,
    /// Whether every text of its symbol is to come from it.
    pub is_exclusive: bool,
    /// Whether no recipe has a hole.
    pub is_word_list: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Where it starts in [`Rules::ops`]; `None` for the grammar's own alternatives.
    pub first_op: Option<u32>,
    pub min_len: u32,
    /// Whether it can lead back to its own generator.
    pub grows: bool,
    pub binds: Binds,
}

/// A step in writing a template's text and tree.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Open(SymbolId, u16),
    Close,
    /// Closes a token that generators wrote part of. If it is no longer that token, it gets this text.
    CloseToken(Literal),
    Leaf(SymbolId, u16, Literal),
    Text(Literal),
    /// A rule, token or generator, with the shortest text and the number of growing holes after it.
    Expand {
        symbol: SymbolId,
        operand: Operand,
        rest_len: u32,
        rest_growers: u16,
    },
    /// Writes this unless the open list is still empty.
    Separate(Term),
    /// What a pattern bound, as a node of `symbol`. Where it must be bracketed, the ops at `brackets` write it.
    Bound {
        binding: u16,
        symbol: SymbolId,
        operand: Operand,
        brackets: Option<u32>,
    },
    /// The items that a pattern bound, as items of the open list.
    BoundItems(u16),
    End,
}

#[derive(Debug)]
pub struct Rewrite {
    pub name: String,
    pub weight: u32,
    pub is_shipped: bool,
    /// The symbol of the nodes that it can match.
    pub site: SymbolId,
    /// The symbol of the node that it replaces: the site's, or one above it with the same text.
    pub replaces: SymbolId,
    pub pattern: NodePattern,
    pub guard: Option<Expression>,
    /// The symbol of its generator.
    pub template: SymbolId,
    /// The ops that bracket binding 0 as a node of `replaces`.
    pub brackets: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// One token, or with no lexer any bytes. A separator beside a run is optional.
    Text { text: Vec<u8>, is_optional: bool },
    /// One node, in any of these readings.
    Node(Vec<NodePattern>),
    /// Any number of neighbouring items.
    Run { binding: Option<u16>, item: Option<SymbolId> },
}

#[derive(Clone, Debug)]
pub struct NodePattern {
    pub binding: Option<u16>,
    pub symbol: Option<SymbolId>,
    pub parts: Option<Vec<Pattern>>,
    /// Whether its parts need not name its keywords and punctuation.
    pub skips: bool,
}

#[derive(Debug, Default)]
pub struct Namespace {
    /// By symbol.
    pub roles: Vec<NameRole>,
    /// Names that need no definition.
    pub built_in: FxHashSet<Vec<u8>>,
    /// Those of them that may be used where nothing is defined.
    pub fallbacks: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameRole {
    #[default]
    None,
    Scope,
    /// What it defines is in scope only after it.
    Statement,
    Definition,
    Use,
    /// A token that is a use where it is an expression by itself.
    Reference,
}

/// The way from a node to some below it.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// Groups and lists are passed as well. With no targets, it leads to the node itself.
    pub passes: Vec<SymbolId>,
    pub targets: Vec<SymbolId>,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// As the rules file spells it.
    pub name: String,
    pub host: SymbolId,
    pub target: Route,
    pub number: Option<Number>,
    pub measure: Measure,
    pub operands: Vec<Route>,
    pub adjustment: i64,
}

#[derive(Debug)]
pub struct Region {
    pub carriers: Route,
    pub encoding: Encoding,
    pub content: SymbolId,
}

#[derive(Debug)]
pub struct Condition {
    pub name: String,
    pub expression: Expression,
    /// It is kept, but never broken on purpose, and no input is judged by it.
    pub is_assumed: bool,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Integer(i64),
    Text(Vec<u8>),
    List(Vec<Expression>),
    /// That of a loop, counted from the outermost.
    Variable(usize),
    Binding(u16),
    /// The outermost nodes of these symbols below a value, or in the whole input.
    Nodes(Option<Box<Expression>>, Vec<SymbolId>),
    /// The body sees each item as one more variable.
    Loop(Loop, Box<[Expression; 2]>),
    Call(Function, Vec<Expression>),
    Memo(Box<Memo>),
}

/// A part of a loop that is evaluated once, or once for each node that its only variable stands for.
#[derive(Clone, Debug)]
pub struct Memo {
    /// Among those of its whole expression.
    pub number: usize,
    pub variable: Option<usize>,
    pub expression: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loop {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Not,
    And,
    Or,
    If,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Index,
    Count,
    Size,
    Has,
    StartsWith,
    EndsWith,
    Contains,
    Lower,
    Decimal,
    BigEndian,
    LittleEndian,
}
