//! Compiles the C half of the target `c_api`.

fn main() {
    println!("cargo::rerun-if-changed=src/script.c");
    println!("cargo::rerun-if-changed=../include/gmut.h");
    #[cfg(feature = "itself")]
    cc::Build::new().file("src/script.c").include("../include").warnings_into_errors(true).compile("script");
}
