//! Damaged checkpoints and levels.

use std::fs;

use super::rig::Rig;
use crate::support::{assert_mentions, fail};

type Damage = fn(&mut Vec<u8>);

const DAMAGE: [Damage; 4] = [
    |bytes| {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 4;
    },
    |bytes| bytes.truncate(bytes.len() / 2),
    |bytes| bytes[..100].fill(0xAA),
    Vec::clear,
];

#[test]
fn a_damaged_checkpoint_costs_only_its_level() {
    let rig = Rig::new(20_000, 1);
    assert_eq!(rig.pause(1).0.code(), Some(75));
    let path = rig.run.join("checkpoint-1.h5");
    let intact = fs::read(&path).unwrap();
    let restarts = |ranks, cause| {
        let log = rig.finish(ranks, "");
        assert_mentions(&log, &["level 0: finished before", "its level starts again", "checkpoint-1.h5", cause]);
        fs::remove_file(rig.run.join("level-1.h5")).unwrap();
    };
    for (damage, ranks) in DAMAGE.into_iter().zip([2, 1, 1, 1]) {
        let mut bytes = intact.clone();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        restarts(ranks, "damaged");
    }
    // A chunk of zeros, as a crash may leave, satisfies HDF5's checksum.
    let other = r#"f['attributes'] = bytearray(bytes(f.pop('attributes')[:]).replace(b'tic":"', b'tic":"0'))"#;
    for (edit, cause) in [("f['sums/0'][:32768] = 0", "digest"), (other, "other arithmetic")] {
        fs::write(&path, &intact).unwrap();
        rig.scratch.python(&format!("import h5py\nwith h5py.File('run/checkpoint-1.h5', 'r+') as f: {edit}"));
        restarts(1, cause);
    }
}

#[test]
fn a_damaged_level_is_named_and_the_others_are_kept() {
    let rig = Rig::new(500, 3);
    rig.finish(1, "");
    let path = rig.run.join("level-2.h5");
    for (damage, ranks) in DAMAGE.into_iter().zip([2, 1, 1, 1]) {
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        assert_mentions(&fail(&mut rig.train(ranks, "")), &["level-2.h5", "damaged", "remove that file"]);
        assert!(fs::read(&path).unwrap() == bytes);
        fs::remove_file(&path).unwrap();
        assert_mentions(&rig.finish(1, ""), &["level 1: finished before", "level 3: finished before"]);
    }
}
