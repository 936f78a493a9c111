//! The child that runs instructions.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use gmut::run::{Ending, Interrupt, Runner};
use lifters::cpu;
use lifters::x86::Mode;
use serde_json::{Map, Value, json};

fn child() -> Runner {
    Runner::new(&cpu::program(env!("CARGO_BIN_EXE_lifters").as_ref()), &Interrupt::default()).unwrap()
}

fn ask(child: &mut Runner, bits: u32, code: &str, registers: &Value) -> Result<Value, Ending> {
    let run = child.ask(&json!({ "hex": code, "bits": bits, "states": [{ "registers": registers }] })).unwrap();
    if run.ending == Ending::Reply { Ok(serde_json::from_slice(&run.stdout).unwrap()) } else { Err(run.ending) }
}

fn after(bits: u32, code: &str, registers: &Value) -> Value {
    ask(&mut child(), bits, code, registers).unwrap()["states"][0]["registers"].take()
}

#[test]
fn every_register_passes_through_a_nop() {
    for mode in [Mode::Long, Mode::Protected] {
        let registers = mode.machine().registers.iter().zip(0x11_u8..).map(|((name, &width), byte)| {
            (name.clone(), json!(if width == 1 { "1".to_owned() } else { hex::encode(vec![byte; width as usize / 8]) }))
        });
        let mut registers = Value::Object(registers.collect::<Map<_, _>>());
        let result = after(mode.bits(), "90", &registers);
        registers["next"] = json!("400001");
        assert_eq!(result, registers);
    }
}

#[test]
fn instructions_run_in_their_own_mode() {
    let sum = json!({ "rsp": "100", "rax": "1", "af": "1", "pf": "1", "next": "400003" });
    assert_eq!(after(64, "4801c4", &json!({ "rsp": "ff", "rax": "1", "cf": "1" })), sum);
    assert_eq!(after(64, "488d0501000000", &json!({})), json!({ "rax": "400008", "next": "400007" }));
    // In 64-bit mode this byte is a prefix.
    assert_eq!(after(32, "43", &json!({ "ebx": "1" })), json!({ "ebx": "2", "next": "400001" }));
}

#[test]
fn whatever_is_not_on_the_allow_list_is_refused() {
    let mut child = child();
    // A load, a store, push, a jump, a string move, cpuid, a move to a segment, two instructions, and half of one.
    for code in ["8b03", "8903", "50", "eb00", "a5", "0fa2", "8ed8", "9090", "01", ""] {
        assert_eq!(
            ask(&mut child, 64, code, &json!({})),
            Ok(json!({ "unsupported": "not on the allow-list" })),
            "{code}"
        );
    }
}

#[test]
fn a_fault_ends_only_the_child() {
    let mut child = child();
    assert_eq!(ask(&mut child, 64, "f7f3", &json!({})), Err(Ending::Signal(libc::SIGFPE)));
    assert_eq!(
        ask(&mut child, 64, "f7f3", &json!({ "rax": "6", "rbx": "2" })).unwrap()["states"][0]["registers"]["rax"],
        "3"
    );
}
