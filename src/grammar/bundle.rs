//! The source files of one grammar, on disk or in memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::Error;

/// The largest source file that gmut reads, in bytes.
pub const MAX_SOURCE_LEN: u64 = 64 << 20;

/// An index into [`Bundle::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(usize);

/// One file of a bundle.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The name by which other files of the bundle refer to it.
    pub name: String,
    /// Its text, with no byte order mark and with `\n` ending each line.
    pub text: String,
}

/// A grammar's main file and the files that it refers to.
#[derive(Clone, Debug)]
pub struct Bundle {
    files: Vec<SourceFile>,
    folder: Option<PathBuf>,
    /// If the user named a folder, the folders of the other grammars in it.
    passed_over: Option<Vec<PathBuf>>,
    /// Where the files are that do not lie beside the main one.
    elsewhere: Vec<(FileId, PathBuf)>,
}

impl Bundle {
    /// The file that the user named.
    pub const MAIN: FileId = FileId(0);

    /// A bundle in memory. The extension of `name` tells the format.
    pub fn new(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self { files: Vec::new(), folder: None, passed_over: None, elsewhere: Vec::new() }.with_file(name, content)
    }

    /// Adds a file that the main one refers to, such as its lexer, or a rules file, whose name ends in `.rules`.
    pub fn with_file(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.add(name, content.as_ref());
        self
    }

    /// A bundle on disk. Files beside `path` join it as readers ask for them.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path.parent().map(Path::to_owned);
        Ok(Self { folder, ..Self::new(&name, read_source(path)?) })
    }

    /// Every file that was given or has been asked for, the main one first.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The file with this id.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0]
    }

    /// The file of this name beside the main one, if there is one.
    pub fn find(&mut self, name: &str) -> Result<Option<FileId>, Error> {
        if let Some(id) = self.id(name) {
            return Ok(Some(id));
        }
        match self.folder.as_ref().map(|folder| folder.join(name)) {
            Some(path) if path.is_file() => Ok(Some(self.add(name, &read_source(&path)?))),
            _ => Ok(None),
        }
    }

    /// The path of a file as messages show it.
    pub fn path(&self, id: FileId) -> PathBuf {
        let elsewhere = self.elsewhere.iter().find(|(file, _)| *file == id).map(|(_, path)| path.clone());
        elsewhere.unwrap_or_else(|| self.folder.clone().unwrap_or_default().join(&self.file(id).name))
    }

    /// The path of each file, in the order of [`Self::files`].
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.ids().map(|id| self.path(id))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len()).map(FileId)
    }

    fn id(&self, name: &str) -> Option<FileId> {
        self.ids().find(|&id| self.file(id).name == name)
    }

    /// Adds a file from anywhere on disk.
    pub(crate) fn attach(&mut self, name: &str, path: &Path) -> Result<FileId, Error> {
        let id = self.add(name, &read_source(path)?);
        self.elsewhere.push((id, path.to_owned()));
        Ok(id)
    }

    pub(crate) fn find_or_add(&mut self, name: &str, text: &str) -> FileId {
        self.id(name).unwrap_or_else(|| {
            self.elsewhere.push((FileId(self.files.len()), name.into()));
            self.add(name, text.as_bytes())
        })
    }

    /// The file that `owner` refers to by a relative path. Its name in the bundle tells nothing of this machine.
    pub(crate) fn find_beside(&mut self, owner: FileId, relative: &str) -> Result<FileId, Error> {
        let name = format!("{}/{relative}", self.file(owner).name);
        let is_in_memory = self.folder.is_none() && self.elsewhere.iter().all(|known| known.0 != owner);
        match self.id(&name).or_else(|| self.id(relative).filter(|_| is_in_memory)) {
            Some(id) => Ok(id),
            None if is_in_memory => Err(Error::Read {
                path: relative.into(),
                cause: io::Error::other("the grammar is in memory, and none of its files has that name"),
            }),
            None => self.attach(&name, &self.path(owner).with_file_name(relative)),
        }
    }

    /// Notes that gmut chose the main file from a folder that the user named, and which other grammars that holds.
    pub(crate) fn chosen_over(self, others: Vec<PathBuf>) -> Self {
        Self { passed_over: Some(others), ..self }
    }

    pub(crate) fn passed_over(&self) -> Option<&[PathBuf]> {
        self.passed_over.as_deref()
    }

    fn add(&mut self, name: &str, content: &[u8]) -> FileId {
        let text = encoding_rs::UTF_8.decode(content).0;
        // A parser.c has megabytes, and one character is far quicker to look for than two.
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
        self.files.push(SourceFile { name: name.to_owned(), text });
        FileId(self.files.len() - 1)
    }
}

fn read_source(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || {
        let mut content = Vec::new();
        if File::open(path)?.take(MAX_SOURCE_LEN + 1).read_to_end(&mut content)? as u64 > MAX_SOURCE_LEN {
            return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_SOURCE_LEN >> 20)));
        }
        Ok(content)
    };
    read().map_err(|cause| Error::Read { path: path.to_owned(), cause })
}
