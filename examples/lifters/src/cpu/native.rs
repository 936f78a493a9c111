//! Loads every register, jumps to the instruction, and stores them again.

use std::arch::asm;
use std::mem::offset_of;
use std::{io, ptr};

use anyhow::{Context, Result, ensure};
use num_bigint::BigUint;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

use crate::ir::{Hex, NEXT, State};
use crate::x86::{ADDRESS, Encoding, FLAGS, Mode, name};

const PAGE_LEN: usize = 4096;
/// Linux's code segments for user programs.
const CODE_32: u16 = 0x23;
const CODE_64: u16 = 0x33;

/// Enough to talk on open pipes, allocate and exit. Any other call kills the process.
const ALLOWED_CALLS: [libc::c_long; 9] = [
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_brk,
    libc::SYS_mmap,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_madvise,
    libc::SYS_sigaltstack,
    libc::SYS_exit_group,
];

/// It lies at a fixed address, since no register is free to point to it.
#[repr(C)]
#[derive(Default)]
struct Page {
    code: [u8; 32],
    /// It points to `code`, and its segment selects the mode.
    entry: FarPointer,
    way_back: u64,
    stack: u64,
    flags: u64,
    general: [u64; 16],
    mmx: [u64; 8],
    xmm: [u128; 16],
}

#[repr(C)]
#[derive(Default)]
struct FarPointer {
    offset: u32,
    segment: u16,
}

/// The address of a field.
macro_rules! at {
    ($field:ident) => {
        ADDRESS as usize + offset_of!(Page, $field)
    };
}

pub struct Processor(*mut Page);

impl Processor {
    /// Maps the page, and takes files, processes and the network away from this process for good.
    pub fn confine() -> Result<Self> {
        let rights = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE;
        // SAFETY: it replaces no mapping.
        let page = unsafe { libc::mmap(ptr::without_provenance_mut(ADDRESS as usize), PAGE_LEN, rights, kind, -1, 0) };
        ensure!(page.addr() as u64 == ADDRESS, "cannot map a page for code: {}", io::Error::last_os_error());
        // SAFETY: it takes no pointers. An instruction that faults then leaves no core file.
        unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };

        let rules = ALLOWED_CALLS.map(|call| (call, Vec::new())).into();
        let filter = SeccompFilter::new(rules, SeccompAction::KillProcess, SeccompAction::Allow, TargetArch::x86_64)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?).context("cannot confine the process")?;
        Ok(Self(page.cast()))
    }

    /// An instruction that faults kills the process.
    pub fn run(&mut self, encoding: &Encoding, before: &State) -> State {
        assert!(encoding.is_replayable());
        let mode = encoding.mode;
        let low_bits = |name: &str| {
            before.register(name).0.iter_u64_digits().take(2).rfold(0, |high, low| high << 64 | u128::from(low))
        };
        let segment = if mode == Mode::Long { CODE_64 } else { CODE_32 };
        let mut page =
            Page { code: code(encoding), entry: FarPointer { offset: ADDRESS as u32, segment }, ..Page::default() };
        page.flags = FLAGS.iter().map(|(flag, bit)| (low_bits(flag) as u64 & 1) << bit).sum();
        mode.general().zip(&mut page.general).for_each(|(register, slot)| *slot = low_bits(&name(register)) as u64);
        mode.mmx().zip(&mut page.mmx).for_each(|(register, slot)| *slot = low_bits(&name(register)) as u64);
        mode.xmm().zip(&mut page.xmm).for_each(|(register, slot)| *slot = low_bits(&name(register)));

        // SAFETY: the page is mapped, and ours alone. The instruction touches only registers, and is followed by the
        // way back.
        let page = unsafe {
            self.0.write(page);
            execute();
            self.0.read()
        };

        let mut after = before.registers.clone();
        let mut set = |name: String, value: u128| after.insert(name, Hex(BigUint::from(value)));
        let mask = u64::MAX >> (64 - mode.bits());
        mode.general().zip(page.general).for_each(|(register, value)| drop(set(name(register), (value & mask).into())));
        mode.mmx().zip(page.mmx).for_each(|(register, value)| drop(set(name(register), value.into())));
        mode.xmm().zip(page.xmm).for_each(|(register, value)| drop(set(name(register), value)));
        FLAGS.iter().for_each(|(flag, bit)| drop(set(flag.to_string(), (page.flags >> bit & 1).into())));
        set(NEXT.to_owned(), u128::from(ADDRESS) + encoding.bytes.len() as u128);
        State { registers: after, ..State::default() }.without_zeros()
    }
}

/// The instruction, a far jump to 64-bit mode if need be, and `jmp [way_back]`.
fn code(encoding: &Encoding) -> [u8; 32] {
    let mut code = encoding.bytes.clone();
    if encoding.mode == Mode::Protected {
        let after_jump = (ADDRESS as usize + code.len() + 7) as u32;
        code.extend([&[0xea][..], &after_jump.to_le_bytes(), &CODE_64.to_le_bytes()].concat());
    }
    code.extend([&[0xff, 0x24, 0x25][..], &(at!(way_back) as u32).to_le_bytes()].concat());
    std::array::from_fn(|index| code.get(index).copied().unwrap_or(0xcc))
}

/// # Safety
/// The page must be filled in.
unsafe fn execute() {
    // SAFETY: the stack pointer, rbx, rbp, the direction flag and the x87 tags are restored; all else is clobbered.
    unsafe {
        asm!(
            "push %rbx; push %rbp",
            "lea 2f(%rip), %rax; mov %rax, {way_back}",
            "mov %rsp, {stack}",
            ".irp n, 0,1,2,3,4,5,6,7; movq {mmx}+8*\\n, %mm\\n; .endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; movdqu {xmm}+16*\\n, %xmm\\n; .endr",
            "pushq {flags}; popfq",
            // The array serves as a stack. rbp takes rsp's slot in passing, and then its own.
            "mov ${general}, %rsp",
            ".irp r, rax,rcx,rdx,rbx,rbp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15; pop %\\r; .endr",
            "mov {rsp}, %rsp",
            "ljmpl *{entry}",
            "2:",
            "mov %rsp, {rsp}",
            "mov ${general}+128, %rsp",
            ".irp r, r15,r14,r13,r12,r11,r10,r9,r8,rdi,rsi,rbp; push %\\r; .endr",
            "pushq {rsp}",
            ".irp r, rbx,rdx,rcx,rax; push %\\r; .endr",
            "mov {stack}, %rsp",
            "pushfq; popq {flags}; cld",
            ".irp n, 0,1,2,3,4,5,6,7; movq %mm\\n, {mmx}+8*\\n; .endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; movdqu %xmm\\n, {xmm}+16*\\n; .endr",
            "emms; pop %rbp; pop %rbx",
            entry = const at!(entry),
            way_back = const at!(way_back),
            stack = const at!(stack),
            rsp = const at!(general) + 32,
            flags = const at!(flags),
            general = const at!(general),
            mmx = const at!(mmx),
            xmm = const at!(xmm),
            out("r12") _, out("r13") _, out("r14") _, out("r15") _,
            clobber_abi("C"),
            options(att_syntax),
        );
    }
}
