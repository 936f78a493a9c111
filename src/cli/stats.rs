//! `gmut stats`

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use gmut::plugin::Statistics;

use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that GMUT_STATS named
    #[arg(required = true, env = "GMUT_STATS", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// How many rules to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut statistics = Statistics::default();
    // A process that has just started has an empty file.
    let is_written = |path: &&PathBuf| {
        path.extension().is_some_and(|extension| extension == "json")
            && path.metadata().is_ok_and(|file| file.len() > 0)
    };
    files::expand(&args.folders)?.iter().filter(is_written).try_for_each(|path| statistics.add(path))?;
    ensure!(statistics.processes > 0, "there are no statistics in {}", args.folders[0].display());

    let mut out = io::stdout().lock();
    writeln!(out, "processes: {}, outputs: {}", statistics.processes, statistics.outputs)?;
    for (title, usages, most) in
        [("Operator", &statistics.operators, usize::MAX), ("Rule", &statistics.rules, args.top)]
    {
        let mut rows: Vec<_> = usages.iter().map(|(name, usage)| (name.escape_debug().to_string(), usage)).collect();
        rows.sort_by_key(|(_, usage)| Reverse((usage.finds, usage.edits)));
        rows.truncate(most);
        let width = rows.iter().map(|(name, _)| name.len()).fold(title.len(), usize::max);
        writeln!(out, "\n{title:width$} {:>12} {:>8} {:>12}", "Edits", "Finds", "Per million")?;
        for (name, usage) in rows {
            writeln!(
                out,
                "{name:width$} {:12} {:8} {:12.0}",
                usage.edits,
                usage.finds,
                1e6 * usage.finds as f64 / usage.edits.max(1) as f64
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
