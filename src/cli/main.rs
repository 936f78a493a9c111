//! The `gmut` command.

mod args;
mod check;
mod count;
mod cover;
mod diff;
mod embed;
mod explore;
mod files;
mod fill;
mod fix;
mod generate;
mod harvest;
mod init;
mod install;
mod label;
mod mutate;
mod output;
mod parse;
mod program;
mod progress;
mod reduce;
mod rewrite;
mod shrink;
mod stats;
mod text;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// A structure-aware mutator for libFuzzer, cargo-fuzz and AFL++ that takes any grammar.
#[derive(Parser)]
#[command(name = "gmut", version, after_help = "Exit status: 0 done, 1 a negative verdict, 2 an error.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Load and lint a grammar; with none, list those built in
    Check(check::Args),
    /// Generate inputs
    Gen(generate::Args),
    /// Mutate files, which are left as they are
    Mutate(mutate::Args),
    /// Apply the rewrites of a rules file to a file, which is left as it is
    Rewrite(rewrite::Args),
    /// Recompute the lengths and checksums of files, which are left as they are
    Fix(fix::Args),
    /// Print the trees of files; status 1 unless all parse whole and meet the rules
    Parse(parse::Args),
    /// Show what each operator and rule did in the campaigns that wrote to a GMUT_STATS folder
    Stats(stats::Args),
    /// Count the derivations of a length, exactly
    Count(count::CountArgs),
    /// List the derivations of a length, from any index
    Enumerate(count::EnumerateArgs),
    /// Print the index at which `enumerate` first lists a file; status 1 if it never does
    Index(count::IndexArgs),
    /// Draw derivations of a length, each as likely as any other
    Sample(count::SampleArgs),
    /// Write a grammar as C source, for a fuzzer that needs no file or variable
    Embed(embed::Args),
    /// Shrink an input while a command keeps failing on it in the same way
    Reduce(reduce::Args),
    /// Find the smallest input for each label that a model prints
    Explore(explore::Args),
    /// Run inputs through several implementations; status 1 if they differ
    Diff(diff::Args),
    /// Report which parts of a grammar a corpus reaches, and which files parse only in part
    Cover(cover::Args),
    /// Add gmut to a cargo-fuzz project, or print the lines for libFuzzer and AFL++
    Init(init::Args),
    /// Print the path of libgmut.so
    LibPath(install::LibPathArgs),
    /// Print a shell's completions for gmut
    Completions(install::CompletionsArgs),
    /// Write the man pages
    #[command(hide = true)]
    Man(install::ManArgs),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Gen(args) => generate::run(&args),
        Command::Mutate(args) => mutate::run(&args),
        Command::Rewrite(args) => rewrite::run(&args),
        Command::Stats(args) => stats::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::Parse(args) => parse::run(&args),
        Command::Count(args) => count::count(&args),
        Command::Enumerate(args) => count::enumerate(&args),
        Command::Index(args) => count::index(&args),
        Command::Sample(args) => count::sample(&args),
        Command::Embed(args) => embed::run(&args),
        Command::Reduce(args) => reduce::run(&args),
        Command::Explore(args) => explore::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Cover(args) => cover::run(&args),
        Command::Init(args) => init::run(&args),
        Command::LibPath(args) => install::lib_path(&args),
        Command::Completions(args) => install::completions(&args, Cli::command()),
        Command::Man(args) => install::man(&args, Cli::command()),
    };
    result.unwrap_or_else(|error| {
        // A reader such as `head` has all that it wants.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
