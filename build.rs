//! Tells the tests whether other people's grammars are at hand, so that those which need them are reported as ignored.

fn main() {
    println!("cargo::rerun-if-env-changed=GMUT_TEST_DATA");
    println!("cargo::rustc-check-cfg=cfg(test_data)");
    if std::env::var_os("GMUT_TEST_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=test_data");
    }
}
