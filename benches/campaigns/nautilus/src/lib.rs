//! An in-process Nautilus fuzzer, with the settings of LibAFL's `forkserver_simple_nautilus` example.
//!
//! Arguments: GRAMMAR FOLDER SEED TIMEOUT. It writes to FOLDER's `corpus` and `artifacts`, and goes on from its `trees`.

mod keep;

use std::error::Error;
use std::ffi::c_int;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use libafl::corpus::{Corpus, InMemoryCorpus};
use libafl::events::NopEventManager;
use libafl::executors::{ExitKind, InProcessExecutor};
use libafl::feedbacks::{
    CrashFeedback, MaxMapFeedback, NautilusChunksMetadata, NautilusFeedback, TimeFeedback, TimeoutFeedback,
};
use libafl::generators::{NautilusContext, NautilusGenerator};
use libafl::inputs::{Input, NautilusInput};
use libafl::mutators::{HavocScheduledMutator, NautilusRandomMutator, NautilusRecursionMutator, NautilusSpliceMutator};
use libafl::observers::{CanTrack, HitcountsMapObserver, StdMapObserver, TimeObserver};
use libafl::schedulers::{IndexesLenTimeMinimizerScheduler, QueueScheduler};
use libafl::stages::StdMutationalStage;
use libafl::state::{HasCorpus, StdState};
use libafl::{Evaluator, Fuzzer, HasMetadata, StdFuzzer, feedback_or};
use libafl_bolts::rands::StdRand;
use libafl_bolts::tuples::tuple_list;

use keep::{Keep, report_executions};

/// The most nodes in a generated subtree, unless `NAUTILUS_TREE_SIZE` says otherwise.
const TREE_SIZE: usize = 15;
const INITIAL_INPUTS: usize = 8;
const MAX_STACK_POWER: usize = 2;

unsafe extern "C" {
    fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> c_int;
}

/// # Safety
/// `counters` are the target's `count` edge counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nautilus_fuzz(counters: *mut u8, count: usize) {
    // SAFETY: the caller's promise.
    if let Err(error) = fuzz(unsafe { StdMapObserver::from_mut_ptr("edges", counters, count) }) {
        eprintln!("nautilus: {error}");
        std::process::exit(2);
    }
}

fn fuzz(edges: StdMapObserver<'static, u8, false>) -> Result<(), Box<dyn Error>> {
    let [_, grammar, folder, seed, timeout] = &Vec::from_iter(env::args())[..] else {
        return Err("the arguments are GRAMMAR FOLDER SEED TIMEOUT".into());
    };
    let timeout = Duration::from_secs(timeout.parse()?);
    let tree_size = env::var("NAUTILUS_TREE_SIZE").map_or(Ok(TREE_SIZE), |size| size.parse())?;
    let context = &NautilusContext::from_file(tree_size, grammar)?;
    let [corpus, trees, artifacts] = ["corpus", "trees", "artifacts"].map(|name| Path::new(folder).join(name));
    [&corpus, &trees, &artifacts].into_iter().try_for_each(fs::create_dir_all)?;

    let (edges, time) = (HitcountsMapObserver::new(edges).track_indices(), TimeObserver::new("time"));
    let mut feedback = feedback_or!(
        MaxMapFeedback::new(&edges),
        TimeFeedback::new(&time),
        NautilusFeedback::new(context),
        Keep { context, bytes: corpus, trees: Some(trees.clone()) }
    );
    let mut objective =
        feedback_or!(CrashFeedback::new(), TimeoutFeedback::new(), Keep { context, bytes: artifacts, trees: None });
    let rand = StdRand::with_seed(seed.parse()?);
    let mut state = StdState::new(rand, InMemoryCorpus::new(), InMemoryCorpus::new(), &mut feedback, &mut objective)?;
    state.add_metadata(NautilusChunksMetadata::new(folder.clone()));
    let scheduler = IndexesLenTimeMinimizerScheduler::new(&edges, QueueScheduler::new());
    let (mut fuzzer, mut events) = (StdFuzzer::new(scheduler, feedback, objective), NopEventManager::new());

    let mut bytes = Vec::new();
    let harness = |input: &NautilusInput| {
        input.unparse(context, &mut bytes);
        // SAFETY: the pointer and length come from one slice.
        unsafe { LLVMFuzzerTestOneInput(bytes.as_ptr(), bytes.len()) };
        ExitKind::Ok
    };
    let executor = InProcessExecutor::builder().timeout(timeout).crashdump(false).harness(harness);
    let mut executor = executor
        .observers(tuple_list!(edges, time))
        .fuzzer(&mut fuzzer)
        .state(&mut state)
        .event_mgr(&mut events)
        .build()?;

    for tree in fs::read_dir(trees)? {
        fuzzer.evaluate_input(&mut state, &mut executor, &mut events, &NautilusInput::from_file(tree?.path())?)?;
    }
    if state.corpus().is_empty() {
        let generator = &mut NautilusGenerator::new(context);
        state.generate_initial_inputs_forced(&mut fuzzer, &mut executor, generator, &mut events, INITIAL_INPUTS)?;
    }

    // Repeating a mutator is how LibAFL weights it.
    let (random, splice) = (|| NautilusRandomMutator::new(context), || NautilusSpliceMutator::new(context));
    let recursion = NautilusRecursionMutator::new(context);
    let mutators = tuple_list!(
        random(),
        random(),
        random(),
        random(),
        random(),
        random(),
        recursion,
        splice(),
        splice(),
        splice()
    );
    let mutator = HavocScheduledMutator::with_max_stack_pow(mutators, MAX_STACK_POWER);
    let mut stages = tuple_list!(StdMutationalStage::new(mutator));
    loop {
        fuzzer.fuzz_one(&mut stages, &mut executor, &mut state, &mut events)?;
        report_executions(&state);
    }
}
