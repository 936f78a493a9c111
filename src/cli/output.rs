//! Writes the inputs that a command makes.

use std::fs;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gmut::write_new_file;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// How many outputs to write
    #[arg(short = 'n', long, default_value_t = 1)]
    pub count: u64,
    /// Write one file for each output here, never over an existing one [default: standard output, a newline after each]
    #[arg(short, long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

impl OutputArgs {
    /// Files will be named by `stem` and a number.
    pub fn open(&self, stem: &'static str) -> anyhow::Result<Output> {
        Output::open(self.output_dir.as_deref(), stem)
    }
}

pub enum Output {
    Stream(BufWriter<StdoutLock<'static>>),
    Folder { folder: PathBuf, stem: &'static str, extension: String, number: u64 },
}

impl Output {
    /// To files in `folder` that are named by `stem` and a number, or else to standard output.
    pub fn open(folder: Option<&Path>, stem: &'static str) -> anyhow::Result<Self> {
        let Some(folder) = folder else { return Ok(Self::Stream(BufWriter::new(io::stdout().lock()))) };
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self::Folder { folder: folder.to_owned(), stem, extension: String::new(), number: 0 })
    }

    /// Ends the names of files with `ending`, which may lack its dot.
    pub fn with_extension(mut self, ending: &str) -> Self {
        let ending = ending.trim_start_matches('.');
        if let (Self::Folder { extension, .. }, false) = (&mut self, ending.is_empty()) {
            *extension = format!(".{ending}");
        }
        self
    }

    /// Returns the path of the new file, if there is one.
    pub fn write(&mut self, bytes: &[u8]) -> anyhow::Result<Option<PathBuf>> {
        match self {
            Self::Stream(stream) => {
                Ok(stream.write_all(bytes).and_then(|()| stream.write_all(b"\n")).map(|()| None)?)
            }
            Self::Folder { folder, stem, extension, number } => {
                let paths = std::iter::repeat_with(|| {
                    *number += 1;
                    folder.join(format!("{stem}_{number:04}{extension}"))
                });
                Ok(Some(write_new_file(paths, bytes)?))
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Stream(mut stream) => stream.flush(),
            Self::Folder { .. } => Ok(()),
        }
    }
}
