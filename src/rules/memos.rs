//! Marks the parts of an expression that its loops would evaluate again with the same result.

use std::collections::BTreeSet;

use crate::grammar::view::rules::{Expression, Memo};

pub fn with_memos(mut expression: Expression) -> Expression {
    mark_within(&mut expression, 0, &mut 0);
    expression
}

/// Returns which of the variables of the `loops` around it `expression` uses.
fn mark_within(expression: &mut Expression, loops: usize, memos: &mut usize) -> BTreeSet<usize> {
    // Each with the number of loops around it.
    let parts = match expression {
        Expression::Variable(index) => return BTreeSet::from([*index]),
        Expression::List(parts) | Expression::Call(_, parts) => parts.iter_mut().map(|part| (part, loops)).collect(),
        Expression::Nodes(Some(owner), _) => vec![(&mut **owner, loops)],
        Expression::Loop(_, parts) => parts.iter_mut().zip([loops, loops + 1]).collect(),
        _ => Vec::new(),
    };
    let parts = Vec::from_iter(parts.into_iter().map(|(part, depth)| (mark_within(part, depth, memos), part, depth)));
    let used = BTreeSet::from_iter(parts.iter().flat_map(|(used, ..)| used.range(..loops)).copied());
    for (own, part, depth) in parts {
        let is_repeated = own.len() < used.len() + depth - loops;
        let is_work = matches!(part, Expression::Nodes(..) | Expression::Loop(..) | Expression::Call(..));
        if is_repeated && is_work && own.len() <= 1 {
            let expression = std::mem::replace(part, Expression::Integer(0));
            *part = Expression::Memo(Box::new(Memo { number: *memos, variable: own.first().copied(), expression }));
            *memos += 1;
        }
    }
    used
}
