//! From a text to the lowest index among its derivations: the inverse of `spell`.

use num_bigint::BigUint;

use super::chart::Chart;
use super::circuit::{Circuit, Gate, GateId};
use super::number::Exact;
use super::table::{Split, Table};
use super::tables::Tables;

/// Among the derivations of its own length. `None` if it has none.
pub fn lowest_index(tables: &Tables, chart: &mut Chart, text: &[u8]) -> Option<BigUint> {
    // If the first ways that could derive the text all do, no lower ones can, and the chart is not needed.
    first_index(tables, text, |gate, start, end| tables.may_derive(gate, &text[start..end])).or_else(|| {
        chart.fill(tables, text);
        first_index(tables, text, |gate, start, end| chart.derives(tables, gate, start, end))
    })
}

fn first_index(tables: &Tables, text: &[u8], derives: impl Fn(GateId, usize, usize) -> bool) -> Option<BigUint> {
    let circuit = &tables.circuit;
    match tables.big_for(circuit.root, text.len()) {
        _ if !derives(circuit.root, 0, text.len()) => None,
        Some(big) => rank(circuit, big, text, derives),
        None => rank(circuit, &tables.small, text, derives).map(BigUint::from),
    }
}

/// Takes the first way that derives the text at each gate, and adds up the derivations that it passes over. Each of a
/// first part's stands for as many of the whole as the rest has, which is its `weight`.
fn rank<N: Exact>(
    circuit: &Circuit,
    table: &Table<N>,
    text: &[u8],
    derives: impl Fn(GateId, usize, usize) -> bool,
) -> Option<N> {
    let mut index = N::of(0);
    let mut tasks = vec![(circuit.root, 0, text.len(), N::of(1))];
    while let Some((gate, start, end, weight)) = tasks.pop() {
        let (len, mut passed) = (end - start, N::of(0));
        match circuit[gate] {
            _ if len == 0 => {}
            Gate::Text(_) => {}
            Gate::Byte(low, _) => index.add_product(&weight, &N::of((text[start] - low).into())),
            Gate::Sum(ref parts) => {
                let taken = parts.iter().position(|&part| derives(part, start, end))?;
                parts[..taken].iter().filter_map(|&part| table.get(part, len)).for_each(|count| passed.add(count));
                index.add_product(&weight, &passed);
                tasks.push((parts[taken], start, end, weight));
            }
            Gate::Product(product) => {
                let taken = table.splits(product, len).find(|split| {
                    let ((first, rest), middle) = (product.parts(split.at, len), start + split.at);
                    derives(first, start, middle) && derives(rest, middle, end)
                })?;
                // The side with fewer splits is added up.
                let add = |split: Split<N>| passed.add_product(split.first, split.rest);
                if taken.at <= len / 2 {
                    table.splits(product, len).take_while(|split| split.at < taken.at).for_each(add);
                } else {
                    table.splits(product, len).rev().take_while(|split| split.at >= taken.at).for_each(add);
                    let later = std::mem::replace(&mut passed, table.get(gate, len)?.clone());
                    passed.subtract(&later);
                }
                index.add_product(&weight, &passed);
                let (first, rest) = product.parts(taken.at, len);
                tasks.push((first, start, start + taken.at, weight.times(taken.rest)));
                tasks.push((rest, start + taken.at, end, weight));
            }
        }
    }
    Some(index)
}
