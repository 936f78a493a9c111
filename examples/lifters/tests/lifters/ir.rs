//! Programs, from their JSON form to a verdict.

use std::collections::BTreeMap;

use lifters::compare::{Comparison, Verdict};
use lifters::examine::compare;
use lifters::ir::{Statement, check};
use lifters::lifter::Reply;
use lifters::solver::Solver;
use lifters::x86::{Encoding, Mode};
use serde_json::{Value, json};

fn register(name: &str) -> Value {
    json!({ "var": [name, Mode::Long.machine().registers[name]] })
}

fn constant(value: u64, width: u32) -> Value {
    json!({ "const": [format!("{value:x}"), width] })
}

fn binary(operator: &str, left: Value, right: Value) -> Value {
    json!({ "binary": [operator, left, right] })
}

fn assign(name: &str, value: Value) -> Value {
    json!({ "assign": [name, value] })
}

fn program(statements: &[Value]) -> Vec<Statement> {
    serde_json::from_value(statements.iter().cloned().chain([json!({ "end": constant(1, 64) })]).collect()).unwrap()
}

/// Compares two programs as lifts of the instruction, which says what is defined.
fn judge(instruction: &str, left: &[Value], right: &[Value]) -> (Verdict, Comparison) {
    let encoding = Encoding::decode(Mode::Long, &hex::decode(instruction).unwrap()).unwrap();
    let (mut comparison, lifts) = compare(&encoding, &[left, right].map(|side| Reply::Program(program(side))));
    assert_eq!(lifts, [Ok(0), Ok(1)]);
    (comparison.verdict([0, 1], &mut Solver::start().unwrap()).unwrap(), comparison)
}

fn verdict(left: &[Value], right: &[Value]) -> Verdict {
    judge("90", left, right).0
}

/// The one output that differs, and the registers that show it.
fn counterexample(instruction: &str, left: &[Value], right: &[Value]) -> (String, BTreeMap<String, u64>) {
    let (Verdict::Different(mut outputs), comparison) = judge(instruction, left, right) else {
        panic!("no difference")
    };
    assert_eq!(outputs.len(), 1, "{outputs:?}");
    let (output, trial) = outputs.pop_first().unwrap();
    let state = &comparison.trials[trial].state;
    (output, ["rax", "rbx", "rcx"].map(|name| (name.into(), state.register(name).0.try_into().unwrap())).into())
}

#[test]
fn the_checker_names_each_fault() {
    let (rax, cf) = (|| register("rax"), || register("cf"));
    for (statement, message) in [
        (assign("rax", cf()), "`rax` has 64 bits, not 1"),
        (assign("t", binary("add", rax(), cf())), "Add of 64 and 1 bits"),
        (assign("t", constant(256, 8)), "the constant 100 is wider than 8 bits"),
        (assign("t", constant(0, 0)), "a width of 0 is not from 1 to 4096"),
        (assign("t", json!({ "extract": [rax(), 60, 8] })), "8 bits from bit 60 are not within 64"),
        (assign("t", json!({ "sign_extend": [rax(), 32] })), "64 bits cannot be extended to 32"),
        (assign("t", json!({ "ite": [rax(), cf(), cf()] })), "a condition has 64 bits, not 1"),
        (assign("t", json!({ "ite": [cf(), cf(), rax()] })), "the second branch has 64 bits, not 1"),
        (assign("t", json!({ "load": [cf(), 8] })), "an address has 1 bits, not 64"),
        (json!({ "store": [rax(), cf()] }), "1 bits of memory are not whole bytes"),
        (json!({ "jump": [cf(), "away"] }), "there is no label `away`"),
    ] {
        let error = check(&program(&[statement]), Mode::Long.machine()).unwrap_err();
        assert_eq!(format!("{error:#}"), format!("in statement 0: {message}"));
    }
    assert_eq!(check(&[], Mode::Long.machine()).unwrap_err().to_string(), "the last statement is not `end`");
}

#[test]
fn an_identity_is_proved() {
    let both = |operator| binary(operator, register("rax"), register("rbx"));
    let by_parts = binary("add", both("or"), both("and"));
    assert_eq!(verdict(&[assign("rax", both("add"))], &[assign("rax", by_parts)]), Verdict::Equivalent);
}

#[test]
fn a_difference_in_one_state_of_all_is_found() {
    let is_magic = binary("eq", binary("xor", register("rax"), constant(0xff, 64)), constant(0x1234_5678_9abc, 64));
    let (output, state) = counterexample("90", &[assign("zf", is_magic)], &[assign("zf", constant(0, 1))]);
    assert_eq!((output.as_str(), state["rax"]), ("zf", 0x1234_5678_9a43));
}

#[test]
fn the_order_of_stores_matters_where_they_overlap() {
    let far = binary("add", register("rbx"), constant(0x1_2345, 64));
    let stores =
        [json!({ "store": [register("rax"), constant(0x1111, 16)] }), json!({ "store": [far, constant(0x2222, 16)] })];
    let (output, state) = counterexample("90", &stores, &[stores[1].clone(), stores[0].clone()]);
    assert_eq!(output, "memory");
    assert!((0x1_2344..=0x1_2346).contains(&state["rax"].wrapping_sub(state["rbx"])), "{state:x?}");
}

#[test]
fn an_address_may_be_written_in_two_ways() {
    let load = |address| [assign("rcx", json!({ "load": [address, 64] }))];
    let negated = binary("sub", constant(0, 64), register("rax"));
    let complemented = binary("add", json!({ "not": register("rax") }), constant(1, 64));
    assert_eq!(verdict(&load(negated), &load(complemented)), Verdict::Equivalent);
}

#[test]
fn a_load_sees_the_store_before_it_in_little_endian_order() {
    let second = json!({ "load": [binary("add", register("rbx"), constant(1, 64)), 8] });
    let program = |byte| {
        [json!({ "store": [register("rbx"), register("rax")] }), assign("rcx", json!({ "zero_extend": [byte, 64] }))]
    };
    assert_eq!(verdict(&program(second), &program(json!({ "extract": [register("rax"), 8, 8] }))), Verdict::Equivalent);
}

#[test]
fn the_next_address_is_compared() {
    assert_eq!(counterexample("90", &[json!({ "end": constant(2, 64) })], &[]).0, "next");
}

#[test]
fn a_flag_is_compared_only_for_the_counts_that_define_it() {
    let shift_by_cl = "48d3e0";
    let count_is = |count| binary("eq", json!({ "extract": [register("rcx"), 0, 6] }), constant(count, 6));
    let cleared = [assign("of", constant(0, 1))];
    assert_eq!(judge(shift_by_cl, &[assign("of", count_is(2))], &cleared).0, Verdict::Equivalent);
    assert_eq!(counterexample(shift_by_cl, &[assign("of", count_is(1))], &cleared).1["rcx"] & 63, 1);
}

#[test]
fn a_division_that_faults_is_not_compared() {
    let by_zero = binary("eq", register("rbx"), constant(0, 64));
    let left = [assign("rax", json!({ "ite": [by_zero, constant(7, 64), register("rax")] }))];
    assert_eq!(judge("48f7f3", &left, &[]).0, Verdict::Equivalent);
    assert_eq!(counterexample("90", &left, &[]).1["rbx"], 0);
}

#[test]
fn a_loop_is_unrolled_only_if_it_is_bounded() {
    let repeat = |step| {
        let is_not_zero = binary("ult", constant(0, 64), register("rax"));
        [
            assign("rax", binary("and", register("rax"), constant(0xfff, 64))),
            json!({ "label": "again" }),
            assign("rax", binary(step, register("rax"), constant(1, 64))),
            json!({ "jump": [is_not_zero, "again"] }),
        ]
    };
    let cleared = [assign("rax", constant(0, 64))];
    assert_eq!(verdict(&repeat("lshr"), &cleared), Verdict::Equivalent);
    assert_eq!(verdict(&repeat("sub"), &cleared), Verdict::NotComparable("a loop has no known bound".into()));
}

#[test]
fn an_unsupported_output_prevents_a_proof_but_hides_no_difference() {
    let lazy = [assign("cf", json!({ "unsupported": ["lazy", 1] }))];
    assert_eq!(verdict(&lazy, &[]), Verdict::NotComparable("lazy".into()));
    assert_eq!(counterexample("90", &lazy, &[assign("rax", register("rbx"))]).0, "rax");
}

#[test]
fn assumptions_limit_the_states_and_cannot_prove_anything_alone() {
    let assume = |value| json!({ "assume": binary("eq", register("rax"), constant(value, 64)) });
    assert_eq!(verdict(&[assume(500)], &[assign("rax", constant(500, 64))]), Verdict::Equivalent);
    assert_eq!(verdict(&[assume(500)], &[assume(600)]), Verdict::NotComparable("they cover no state in common".into()));
}
