//! Writes the inputs that a command makes.

use std::fs::{self, File};
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;

use anyhow::Context;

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
        let Some(folder) = &self.output_dir else { return Ok(Output::Stream(BufWriter::new(io::stdout().lock()))) };
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Output::Folder { folder: folder.clone(), stem, number: 0 })
    }
}

pub enum Output {
    Stream(BufWriter<StdoutLock<'static>>),
    Folder { folder: PathBuf, stem: &'static str, number: u64 },
}

impl Output {
    pub fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        match self {
            Self::Stream(stream) => Ok(stream.write_all(bytes).and_then(|()| stream.write_all(b"\n"))?),
            Self::Folder { folder, stem, number } => loop {
                *number += 1;
                let path = folder.join(format!("{stem}_{number:04}"));
                match File::create_new(&path).and_then(|mut file| file.write_all(bytes)) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    result => return result.with_context(|| format!("cannot write {}", path.display())),
                }
            },
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Stream(mut stream) => stream.flush(),
            Self::Folder { .. } => Ok(()),
        }
    }
}
