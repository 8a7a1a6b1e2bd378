//! Level files that are damaged, repacked, or too large for the disk.

use super::levels::{numbered_words, random_level};
use crate::support::{HOLOLEX, Scratch, assert_mentions, fail};

#[test]
fn a_changed_bit_fails_every_command_that_reads_it() {
    let scratch = Scratch::new();
    let memory = random_level(&scratch.path("l.h5"), 1, 200, &numbered_words(1000));
    let mut bytes = std::fs::read(scratch.path("l.h5")).unwrap();
    let row = memchr::memmem::find(&bytes, bytemuck::cast_slice(memory.row(999))).unwrap();
    bytes[row + 400] ^= 1;
    scratch.write("l.h5", bytes);
    for command in [
        "similar l.h5 w0",
        "similar l.h5 w0 --min-count 990",
        "analogy l.h5 w0 w1 w2",
        "cosine l.h5 w0 w999",
        "matrix l.h5 w0 w999",
        "export l.h5 -o out.csv",
    ] {
        assert_mentions(&scratch.fail(command), &["l.h5", "damaged", "/memory does not match its checksum"]);
    }
    assert!(!scratch.path("out.csv").exists());
}

#[test]
fn a_level_that_h5py_has_rewritten_is_still_read_and_checked() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 200, &numbered_words(1000));
    scratch.python(
        "import h5py, shutil
for name, layout in dict(plain={}, packed=dict(compression='gzip'), small=dict(chunks=(7, 200), fletcher32=True), nan={}).items():
    with h5py.File(shutil.copy('l.h5', name), 'r+') as level:
        memory = level.pop('memory')[:]
        if name == 'nan':
            memory[700, 3] = float('nan')
        level.create_dataset('memory', data=memory, **layout)",
    );
    for name in ["plain", "packed", "small"] {
        assert_eq!(scratch.json(&format!("similar {name} w5 w900")), scratch.json("similar l.h5 w5 w900"), "{name}");
    }
    assert_mentions(&scratch.fail("similar nan w5"), &["not finite", "\"w700\""]);
}

/// A limit on the size of files fails writes as a full disk does, and needs no privileges.
#[test]
fn running_out_of_room_is_an_error_that_leaves_nothing() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 64, &numbered_words(2000));
    scratch.run("export l.h5 -o v.bin");
    std::fs::create_dir(scratch.path("out")).unwrap();
    for blocks in [1, 16, 100, 200, 900] {
        for command in ["import v.bin -o out/l.h5", "export l.h5 -o out/v.npy"] {
            let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command}");
            assert_mentions(&fail(scratch.program("sh").args(["-c", &script, HOLOLEX])), &["out/", "File too large"]);
            assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 0);
        }
    }
}
