#[path = "../planted.rs"]
mod planted;

fn main() {
    afl::fuzz!(|data: &[u8]| planted::run(data));
}
