//! A study as SLURM jobs: which there are, what each asks for, and what starts its ranks.
//!
//! A [`Pipeline`] and a [`Site`] give a plan, which is a list of [`BatchJob`]s, and a [`Queue`] hands it to `sbatch`.
//! Every job runs `slurm/job.sbatch` on a command line of this program.

mod check;
mod client;
mod launcher;
mod plan;
mod queue;
mod scripts;
mod site;
mod source;
mod sweep;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

pub use check::check_ranks;
pub use client::is_installed;
pub use launcher::Launcher;
pub use plan::{BatchJob, Pipeline, Preparation};
pub use queue::Queue;
pub use scripts::write_scripts;
pub use site::Site;
pub use source::{Source, prepare_corpus};
pub use sweep::{Member, Sweep};

/// The word `--name=value`. In this form, no value can be taken for another option.
pub fn option(name: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(format!("--{name}="));
    word.push(value);
    word
}

/// The line that a shell reads back as `words`. Only those that need it are quoted.
fn shell_line(words: &[OsString]) -> OsString {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_./=:,@%+".contains(byte);
    let quote = |word: &OsString| {
        let bytes = word.as_bytes();
        if !bytes.is_empty() && bytes.iter().all(is_plain) {
            return bytes.to_vec();
        }
        let pieces = Vec::from_iter(bytes.split(|&byte| byte == b'\''));
        [b"'", &pieces.join(&br"'\''"[..])[..], b"'"].concat()
    };
    OsString::from_vec(words.iter().map(quote).collect::<Vec<_>>().join(&b' '))
}
