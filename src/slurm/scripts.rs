//! The folder `slurm/`, which the program carries for those who have no checkout.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::atomic;
use crate::error::{At, Error, Result};

const SITE: &str = include_str!("../../slurm/site.sh");

const SCRIPTS: [(&str, &str); 4] = [
    ("submit", include_str!("../../slurm/submit")),
    ("common.sh", include_str!("../../slurm/common.sh")),
    ("job.sbatch", include_str!("../../slurm/job.sbatch")),
    ("evaluate.sh", include_str!("../../slurm/evaluate.sh")),
];

/// Writes the scripts and the site file into `folder`. A site file that is there stays, and so does a script that
/// differs, which is an error, unless `overwrite`.
pub fn write_scripts(folder: &Path, overwrite: bool) -> Result<()> {
    for (name, text) in SCRIPTS {
        let path = folder.join(name);
        if !overwrite && fs::read(&path).is_ok_and(|found| found != text.as_bytes()) {
            let advice = format!("choose another folder, or replace the scripts with {}", crate::Setting("overwrite"));
            return Err(Error::file(path, format!("another file has this name; {advice}")));
        }
    }
    fs::create_dir_all(folder).at(folder)?;
    let write = |path: &Path, text: &str| atomic::write(path, |out| out.write_all(text.as_bytes()));
    for (name, text) in SCRIPTS {
        let path = folder.join(name);
        write(&path, text)?;
        // Whoever may read it may run it.
        let mode = fs::metadata(&path).at(&path)?.permissions().mode();
        fs::set_permissions(&path, Permissions::from_mode(mode | (mode & 0o444) >> 2)).at(&path)?;
    }
    let site = folder.join("site.sh");
    if site.exists() { Ok(()) } else { write(&site, SITE) }
}
