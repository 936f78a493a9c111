//! Gives each part of a rule that a rules file names a rule of its own, so that all that follows deals in symbols.

use rustc_hash::FxHashMap;

use super::ast::{Name, Names, Path, Statement, Step};
use super::{locals, mentions};
use crate::grammar::diagnostic::Diagnostic;
use crate::grammar::model::{Expr, Kind, Lexing, Model, Rule, RuleId, TokenId};
use crate::grammar::read::names::{bare, did_you_mean, quoted};
use crate::grammar::view::Tuning;

/// How many hidden rules may lie between a rule and a part of it.
const MOST_HIDDEN: usize = 4;

/// What a path's step stands for if the part lies inside a hidden rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The part, wherever that hidden rule is used.
    Exact,
    /// The hidden rule, where this rule uses it.
    Holder,
}

/// A model with the added rules.
pub struct Overlay {
    pub model: Model,
    pub tuning: Tuning,
    /// What the grammar's `locals.scm` says, unless rules files declare names.
    pub locals: Option<Names>,
    /// How many rules the grammar itself has.
    own_rules: usize,
    /// By the spelling of a path.
    places: FxHashMap<String, Vec<Kind>>,
    /// What `.name` means in an expression.
    members: FxHashMap<String, Vec<Kind>>,
    /// Rules and tokens, by their names without brackets.
    kinds: FxHashMap<String, Kind>,
}

impl Overlay {
    pub fn new(model: Model, statements: &[Statement]) -> Result<Self, Diagnostic> {
        let rules = model.rules.iter().enumerate().map(|(index, rule)| (&rule.name, Kind::Rule(RuleId(index))));
        let tokens =
            model.token_names().into_iter().enumerate().map(|(index, name)| (name, Kind::Token(TokenId(index))));
        let kinds = rules.chain(tokens).map(|(name, kind)| (bare(name).to_owned(), kind)).collect();
        let (own_rules, places, members) = (model.rules.len(), FxHashMap::default(), FxHashMap::default());
        let mut overlay = Self { model, tuning: Tuning::default(), locals: None, own_rules, places, members, kinds };
        mentions::claim_all(&mut overlay, statements)?;
        if !statements.iter().any(|statement| matches!(statement, Statement::Names(_))) {
            overlay.locals = locals::claim(&mut overlay);
        }
        Ok(overlay)
    }

    /// What a claimed path stands for. It is several where one label is on different things.
    pub fn place(&self, steps: &[Step]) -> &[Kind] {
        self.places.get(&spelling(steps)).map_or(&[], Vec::as_slice)
    }

    pub fn member(&self, name: &Name) -> Result<&[Kind], Diagnostic> {
        self.members
            .get(&name.text)
            .map(Vec::as_slice)
            .filter(|kinds| !kinds.is_empty())
            .ok_or_else(|| self.unknown(name))
    }

    /// The rule or token that an added rule stands for, if it is nothing more. Anything else stands for itself.
    pub fn unwrapped(&self, mut kind: Kind) -> Kind {
        while let Kind::Rule(rule) = kind
            && rule.0 >= self.own_rules
            && let Some(inner) = self.model.rules[rule.0].alternatives[0].terms[0].kind()
        {
            kind = inner;
        }
        kind
    }

    pub fn claim(&mut self, path: &Path, reach: Reach) -> Result<(), Diagnostic> {
        for len in 1..=path.0.len() {
            let (key, step) = (spelling(&path.0[..len]), &path.0[len - 1]);
            if self.places.contains_key(&key) {
                continue;
            }
            let kinds = if len == 1 { self.whole(step)? } else { self.part(&path.0[..len], reach)? };
            self.tuning.named.extend(&kinds);
            self.tuning.named.extend(
                kinds.iter().map(|&kind| self.unwrapped(kind)).filter(|_| len < path.0.len()).collect::<Vec<_>>(),
            );
            self.places.insert(key, kinds);
        }
        Ok(())
    }

    pub fn weigh(&mut self, path: &Path, weight: f32) -> Result<(), Diagnostic> {
        self.claim(path, Reach::Exact)?;
        self.tuning.weights.extend(self.place(&path.0).iter().map(|&kind| (kind, weight)).collect::<Vec<_>>());
        Ok(())
    }

    /// Keeps a claimed path a list of items, even if they are characters.
    pub fn unfold(&mut self, path: &Path) {
        let kinds = self.place(&path.0).iter().flat_map(|&kind| [kind, self.unwrapped(kind)]);
        self.tuning.unfolded.extend(kinds.filter_map(Kind::rule).collect::<Vec<_>>());
    }

    /// Claims the rule or token of this name, and every part that has it as a label.
    pub fn claim_member(&mut self, name: &str) {
        if !self.members.contains_key(name) {
            let mut kinds = self.named(name);
            let is_labelled = |expr: &Expr| matches!(expr, Expr::Labelled(label, _) if label == name);
            kinds.extend(self.wrap(&self.syntax_rules(), name, None, &is_labelled).unwrap_or_default());
            self.tuning.named.extend(&kinds);
            self.members.insert(name.to_owned(), kinds);
        }
    }

    fn syntax_rules(&self) -> Vec<RuleId> {
        (0..self.own_rules).filter(|&rule| !self.model.rules[rule].lexical).map(RuleId).collect()
    }

    /// The rule or token of this name, or else all that tree-sitter's trees show under it.
    fn named(&self, name: &str) -> Vec<Kind> {
        let is_caseless = self.model.format == "ABNF";
        let caseless = || {
            self.kinds.iter().find(|(known, _)| is_caseless && known.eq_ignore_ascii_case(name)).map(|known| known.1)
        };
        let aliased = match &self.model.lexing {
            Lexing::Contextual(lexer) => {
                lexer.kinds.iter().find(|(kind, _)| kind == name).map(|kind| kind.1.as_slice())
            }
            _ => None,
        };
        let own = self.kinds.get(bare(name)).or_else(caseless);
        own.map(std::slice::from_ref).or(aliased).unwrap_or_default().to_vec()
    }

    fn unknown(&self, name: &Name) -> Diagnostic {
        let fault =
            Diagnostic::new(format!("the grammar has no rule or token {}", quoted(&name.text)), name.origin.clone());
        let known = self.model.rules.iter().map(|rule| &rule.name).chain(self.model.token_names());
        Diagnostic { hint: did_you_mean(&name.text, known.map(String::as_str)), ..fault }
    }

    fn whole(&mut self, step: &Step) -> Result<Vec<Kind>, Diagnostic> {
        let kinds = match (step.is_literal, &self.model.lexing) {
            (false, _) => self.named(&step.name.text),
            (true, Lexing::Scannerless) => {
                let is_it = |expr: &Expr| spells(expr, &step.name.text);
                self.wrap(&self.syntax_rules(), &spelling(std::slice::from_ref(step)), None, &is_it).unwrap_or_default()
            }
            (true, _) => self.tokens_spelling(&step.name.text),
        };
        if kinds.is_empty() { Err(self.unknown(&step.name)) } else { Ok(kinds) }
    }

    fn tokens_spelling(&self, text: &str) -> Vec<Kind> {
        let is_it = |rule: RuleId| matches!(&self.model.rules[rule.0].alternatives[..], [only] if matches!(&only.terms[..], [only] if spells(only, text)));
        self.model
            .token_rules()
            .into_iter()
            .filter(|&(_, rule)| is_it(rule))
            .map(|(token, _)| Kind::Token(token))
            .collect()
    }

    /// The last of `steps`, within what the others stand for.
    fn part(&mut self, steps: &[Step], reach: Reach) -> Result<Vec<Kind>, Diagnostic> {
        let (step, owner) = (&steps[steps.len() - 1], &steps[..steps.len() - 1]);
        let text = &step.name.text;
        let mut kinds = if step.is_literal { self.tokens_spelling(text) } else { self.named(text) };
        if let (Lexing::Contextual(lexer), false) = (&self.model.lexing, step.is_literal) {
            kinds.extend(lexer.kinds.iter().filter(|(kind, _)| kind == text).flat_map(|kind| &kind.1));
        }
        let owners: Vec<_> = self.place(owner).iter().filter_map(|&kind| self.unwrapped(kind).rule()).collect();
        let name = owners.first().map_or(spelling(steps), |owner| {
            format!("{}.{}", self.model.rules[owner.0].name, spelling(&steps[steps.len() - 1..]))
        });
        let is_label = |expr: &Expr| matches!(expr, Expr::Labelled(label, _) if label == text && !step.is_literal);

        let mut rules = owners.clone();
        for _ in 0..=MOST_HIDDEN {
            let is_it = |expr: &Expr| {
                is_label(expr)
                    || expr.kind().is_some_and(|kind| kinds.contains(&kind))
                    || step.is_literal && spells(expr, text)
            };
            match self.wrap(&rules, &name, step.index, &is_it) {
                None => {
                    let message = format!("{} is an operand of its own rule, and cannot be named apart", quoted(text));
                    return Err(Diagnostic::new(message, step.name.origin.clone()).with_hint("use a rewrite"));
                }
                Some(found) if !found.is_empty() => return Ok(found),
                Some(_) if reach == Reach::Holder && !kinds.is_empty() => {
                    let holds = |kind: &Kind| {
                        self.mentioned(&kind.rule().into_iter().collect::<Vec<_>>())
                            .iter()
                            .any(|part| kinds.contains(part))
                    };
                    let hidden = (0..self.own_rules)
                        .filter(|&rule| self.model.rules[rule].hidden)
                        .map(|rule| Kind::Rule(RuleId(rule)));
                    kinds.extend(hidden.filter(holds).collect::<Vec<_>>());
                }
                Some(_) => {
                    let mentioned = self.mentioned(&rules).into_iter().filter_map(Kind::rule);
                    rules = mentioned.filter(|rule| self.model.rules[rule.0].hidden).collect();
                }
            }
        }
        let mut parts: Vec<_> =
            self.mentioned(&owners).into_iter().map(|kind| self.model.name(self.unwrapped(kind))).collect();
        for expr in owners.iter().flat_map(|rule| &self.model.rules[rule.0].alternatives).flat_map(|way| &way.terms) {
            expr.walk(&mut |expr| {
                parts.extend(if let Expr::Labelled(label, _) = expr { Some(label.as_str()) } else { None })
            });
        }
        parts.sort_unstable();
        parts.dedup();
        let hint =
            did_you_mean(text, parts.iter().copied()).unwrap_or_else(|| format!("its parts are: {}", parts.join(", ")));
        let message = format!("{} has no part {}", quoted(&spelling(owner)), quoted(&spelling(&steps[owner.len()..])));
        Err(Diagnostic::new(message, step.name.origin.clone()).with_hint(hint))
    }

    /// What these rules refer to.
    fn mentioned(&self, rules: &[RuleId]) -> Vec<Kind> {
        let mut kinds = Vec::new();
        let terms = rules.iter().flat_map(|rule| &self.model.rules[rule.0].alternatives).flat_map(|way| &way.terms);
        terms.for_each(|term| term.walk(&mut |expr| kinds.extend(expr.kind())));
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }

    /// Moves what `is_it` picks in these rules into new ones. `None` if that would undo the climbing of precedences.
    fn wrap(
        &mut self,
        rules: &[RuleId],
        name: &str,
        index: Option<usize>,
        is_it: &dyn Fn(&Expr) -> bool,
    ) -> Option<Vec<Kind>> {
        let mut wrapping = Wrapping {
            rules: &mut self.model.rules,
            own_rules: self.own_rules,
            name,
            index,
            is_it,
            seen: 0,
            made: Vec::new(),
        };
        for &rule in rules {
            wrapping.seen = 0;
            let mut alternatives = std::mem::take(&mut wrapping.rules[rule.0].alternatives);
            let operands = |terms: &[Expr]| {
                [terms.first(), terms.last()]
                    .map(|end| end.and_then(|end| end.unlabelled().kind()) == Some(Kind::Rule(rule)))
            };
            let mut is_sound = true;
            for way in &mut alternatives {
                let before = operands(&way.terms);
                way.terms.iter_mut().for_each(|term| wrapping.visit(term));
                is_sound &= way.precedence.is_none() || before == operands(&way.terms);
            }
            wrapping.rules[rule.0].alternatives = alternatives;
            if !is_sound && matches!(self.model.lexing, Lexing::Global(_)) {
                return None;
            }
        }
        Some(wrapping.made.into_iter().map(Kind::Rule).collect())
    }
}

struct Wrapping<'a> {
    rules: &'a mut Vec<Rule>,
    own_rules: usize,
    name: &'a str,
    index: Option<usize>,
    is_it: &'a dyn Fn(&Expr) -> bool,
    seen: usize,
    made: Vec<RuleId>,
}

impl Wrapping<'_> {
    fn visit(&mut self, expr: &mut Expr) {
        // A part that was named before is still that part.
        let mut core = &*expr;
        while let Some(Kind::Rule(rule)) =
            core.kind().filter(|kind| kind.rule().is_some_and(|rule| rule.0 >= self.own_rules))
            && let Some(way) = self.rules[rule.0].alternatives.first()
        {
            core = &way.terms[0];
        }
        if (self.is_it)(core) {
            self.seen += 1;
            if self.index.is_none_or(|index| index + 1 == self.seen) {
                self.replace(if let Expr::Labelled(_, inner) = expr { inner } else { expr });
            }
            return;
        }
        match expr {
            Expr::Sequence(parts) | Expr::Choice(parts) => parts.iter_mut().for_each(|part| self.visit(part)),
            Expr::Repeat(repeat) => self.visit(&mut repeat.item),
            Expr::Labelled(_, part) | Expr::Ranked(_, part) => self.visit(part),
            _ => {}
        }
    }

    fn replace(&mut self, expr: &mut Expr) {
        let holds = |rule: &Rule, expr: &Expr| {
            rule.name == self.name && rule.alternatives.first().is_some_and(|way| way.terms[0] == *expr)
        };
        let known = match expr.kind() {
            Some(Kind::Rule(rule)) if rule.0 >= self.own_rules && self.rules[rule.0].name == self.name => Some(rule.0),
            _ => (self.own_rules..self.rules.len()).find(|&rule| holds(&self.rules[rule], expr)),
        };
        let rule = RuleId(known.unwrap_or(self.rules.len()));
        let inner = std::mem::replace(expr, Expr::Rule(rule));
        if known.is_none() {
            self.rules.push(Rule { hidden: true, ..Rule::new(self.name, vec![vec![inner].into()], None) });
        }
        if !self.made.contains(&rule) {
            self.made.push(rule);
        }
    }
}

fn spells(expr: &Expr, text: &str) -> bool {
    match expr {
        Expr::Literal(bytes) => bytes == text.as_bytes(),
        Expr::Caseless(bytes) => bytes.eq_ignore_ascii_case(text.as_bytes()),
        _ => false,
    }
}

pub fn spelling(steps: &[Step]) -> String {
    let spell = |step: &Step| {
        let name = if step.is_literal { format!("{:?}", step.name.text) } else { step.name.text.clone() };
        step.index.map_or_else(|| name.clone(), |index| format!("{name}[{index}]"))
    };
    steps.iter().map(spell).collect::<Vec<_>>().join(".")
}
