//! One process, its pipes and whatever it starts.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::{Ending, Interrupt, Program, Run};

/// How soon an interrupt is noticed, or the end of a process whose children hold its pipes open.
const TICK: Duration = Duration::from_millis(10);

/// The first wait for a process that has closed its pipes, and so is most likely about to exit.
const FIRST_NAP: Duration = Duration::from_micros(20);

const CHUNK: usize = 1 << 16;

/// The leader of a process group. Dropping it kills the group.
pub struct Child {
    process: std::process::Child,
    /// A pipe is `None` once it is closed.
    stdin: Option<File>,
    stdout: Option<File>,
    stderr: Option<File>,
    chunk: Box<[u8]>,
}

impl Child {
    /// Starts `command`, whose standard input the caller has set.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut process = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (stdin, stdout, stderr) =
            (file_of(process.stdin.take()), file_of(process.stdout.take()), file_of(process.stderr.take()));
        let child = Self { process, stdin, stdout, stderr, chunk: vec![0; CHUNK].into() };
        for pipe in [&child.stdin, &child.stdout, &child.stderr].into_iter().flatten() {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(child)
    }

    /// Writes `input` and reads until the process ends, or until it has printed a line if it is kept alive.
    ///
    /// `None` if it was interrupted.
    pub fn exchange(&mut self, mut input: &[u8], program: &Program, interrupt: &Interrupt) -> io::Result<Option<Run>> {
        let (start, mut nap) = (Instant::now(), FIRST_NAP);
        let (mut stdout, mut stderr, mut has_exited) = (Vec::new(), Vec::new(), false);
        let ending = loop {
            self.write(&mut input)?;
            if input.is_empty() && !program.keep_alive {
                self.stdin = None;
            }
            let [has_out, has_err] = self.wait(!input.is_empty(), if has_exited { Duration::ZERO } else { nap })?;
            let (known, left) = (stdout.len(), program.max_output - stderr.len());
            if has_out {
                stdout.extend_from_slice(read(&mut self.stdout, &mut self.chunk)?);
            }
            if has_err {
                let bytes = read(&mut self.stderr, &mut self.chunk)?;
                stderr.extend_from_slice(&bytes[..bytes.len().min(left)]);
            }

            if interrupt.is_raised() {
                return Ok(None);
            } else if stdout.len() > program.max_output {
                stdout.truncate(program.max_output);
                break Ending::Flood;
            } else if program.keep_alive && stdout[known..].contains(&b'\n') && !stdout.trim_ascii().is_empty() {
                // Whatever it has not read would be taken for the start of the next request.
                break if input.is_empty() { Ending::Reply } else { Ending::Garbled };
            } else if has_exited && !has_out && !has_err {
                break self.ending()?;
            } else if start.elapsed() >= program.timeout {
                break Ending::Timeout;
            } else if !has_out && !has_exited && self.has_exited()? {
                // What it left running must not go on filling the pipes.
                self.kill_group();
                has_exited = true;
            }
            nap = if has_out || has_err { FIRST_NAP } else { TICK.min(2 * nap) };
        };
        Ok(Some(Run { ending, stdout, stderr }))
    }

    /// Closes its standard input, and gives it until `grace` is over to clean up and exit.
    pub fn dismiss(mut self, grace: Duration) {
        self.stdin = None;
        let program = Program { timeout: grace, ..Program::new([""]) };
        // Whatever comes of it, the group is killed next.
        let _ = self.exchange(&[], &program, &Interrupt::default());
    }

    /// Writes what the pipe will take. A process that closes it has read all that it wants.
    fn write(&mut self, input: &mut &[u8]) -> io::Result<()> {
        let Some(pipe) = self.stdin.as_mut().filter(|_| !input.is_empty()) else { return Ok(()) };
        match pipe.write(input) {
            Ok(len) => *input = &input[len..],
            Err(error) if error.kind() == ErrorKind::BrokenPipe => (self.stdin, *input) = (None, &[]),
            Err(error) if is_passing(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Waits for a pipe to be ready, and tells whether standard output and error are. With both closed it waits for `nap`.
    fn wait(&self, has_input: bool, nap: Duration) -> io::Result<[bool; 2]> {
        let outputs = [&self.stdout, &self.stderr];
        let mut pipes: Vec<_> = outputs.into_iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        let timeout = if pipes.is_empty() || nap.is_zero() { nap } else { TICK };
        pipes.extend(self.stdin.iter().filter(|_| has_input).map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        match poll(&mut pipes, Some(&Timespec { tv_sec: 0, tv_nsec: timeout.subsec_nanos().into() })) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut is_ready = pipes.iter().map(|pipe| !pipe.revents().is_empty());
        Ok(outputs.map(|pipe| pipe.is_some() && is_ready.next() == Some(true)))
    }

    /// It is left unreaped, so that no other process can take the group's number before the group is killed.
    fn has_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.process)), options)?.is_some())
    }

    fn ending(&mut self) -> io::Result<Ending> {
        let status = self.process.wait()?;
        Ok(status.signal().map_or_else(|| Ending::Exit(status.code().unwrap_or_default()), Ending::Signal))
    }

    fn kill_group(&self) {
        // It fails only if no member is left.
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // This fails for one that is reaped, whose group was killed before.
        if self.has_exited().is_ok() {
            self.kill_group();
            // It may have left its own group.
            let _ = self.process.kill();
            let _ = self.process.wait();
        }
    }
}

fn file_of(pipe: Option<impl Into<OwnedFd>>) -> Option<File> {
    pipe.map(|pipe| pipe.into().into())
}

/// Reads what is there, and closes the pipe at its end.
fn read<'a>(pipe: &mut Option<File>, chunk: &'a mut [u8]) -> io::Result<&'a [u8]> {
    match pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(chunk)) {
        Ok(0) => *pipe = None,
        Ok(len) => return Ok(&chunk[..len]),
        Err(error) if is_passing(&error) => {}
        Err(error) => return Err(error),
    }
    Ok(&[])
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
