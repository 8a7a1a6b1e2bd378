//! The same bytes from any number of threads and ranks.

use super::clauses;
use crate::support::Scratch;

/// Inputs of several pieces, with documents that cross from one piece to the next.
fn inputs() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in/long.conllu", clauses(24_000, 700));
    for file in 0..12 {
        scratch.write(&format!("in/{file}.txt"), format!("We said that {file} is very good. It is not.\n"));
    }
    scratch
}

#[test]
fn threads_and_ranks_do_not_change_the_file() {
    let scratch = inputs();
    for unit in ["sentence", "document"] {
        let arguments = |threads| format!("utterances index in -o s.h5 --unit {unit} --threads {threads}");
        let take = || {
            let bytes = std::fs::read(scratch.path("s.h5")).unwrap();
            std::fs::remove_file(scratch.path("s.h5")).map(|()| bytes).unwrap()
        };
        scratch.run(&arguments(1));
        let first = take();
        scratch.run(&arguments(5));
        assert!(take() == first, "{unit}: five threads");
        #[cfg(feature = "mpi")]
        for (ranks, threads) in [(2, 1), (3, 2)] {
            crate::support::succeed(&mut scratch.mpirun(ranks, &arguments(threads)));
            assert!(take() == first, "{unit}: {ranks} ranks");
        }
    }
}

#[cfg(feature = "mpi")]
#[test]
fn ranks_share_a_fault_and_leave_standard_input_to_the_root() {
    use crate::support::{assert_mentions, fail, succeed};

    let scratch = inputs();
    let input = std::fs::File::open(scratch.write("few.conllu", clauses(30, 5))).unwrap();
    succeed(scratch.mpirun(2, "utterances index - -o s.h5").stdin(input));
    assert_eq!(scratch.json("utterances info s.h5")["utterances"], 30);

    scratch.write("in/z.conllu", "# sent_id = 1\n1\tfish\n");
    assert_mentions(&fail(&mut scratch.mpirun(3, "utterances index in -o t.h5")), &["z.conllu, line 2", "10 columns"]);
    assert!(!scratch.path("t.h5").exists());
}
