//! Clusters as they are really configured, and users as they really work.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use super::cluster::{Slurm, job_number};
use super::write_site;
use crate::support::{HOLOLEX, Scratch, assert_mentions, fail, project, stderr, succeed};
use crate::survival::rig::text;

const CHECK: &str = "--check -o run";
const SMALL_RUN: &str = "a.txt -o run --dim 256 --levels 1";

/// Runs a check job, which must pass on this many ranks.
#[track_caller]
fn assert_passes(check: &mut Command, ranks: usize) {
    assert_mentions(&succeed(check), &[&format!("ranks started: {ranks}"), "lock: holds", "the check passed"]);
}

/// A line of slurm.conf, for a policy that refuses the jobs for which a Lua `condition` holds.
fn refuse(state: &Path, condition: &str, message: &str) -> Vec<String> {
    let policy = format!(
        "function slurm_job_submit(job) if {condition} then slurm.log_user('{message}') return slurm.ERROR end \
         return slurm.SUCCESS end function slurm_job_modify() return slurm.SUCCESS end"
    );
    fs::write(state.join("job_submit.lua"), policy).unwrap();
    vec!["JobSubmitPlugins=lua".into()]
}

#[test]
fn a_slurm_without_pmix_gets_mpirun_and_one_task_gets_no_plugin() {
    let without_pmix = |state: &Path| {
        let installed = format!("/usr/lib/{}-linux-gnu/slurm-wlm", std::env::consts::ARCH);
        let plugins = state.join("plugins");
        fs::create_dir(&plugins).unwrap();
        for plugin in fs::read_dir(installed).into_iter().flatten().flatten() {
            if !plugin.file_name().to_string_lossy().contains("pmix") {
                symlink(plugin.path(), plugins.join(plugin.file_name())).unwrap();
            }
        }
        vec![format!("PluginDir={}", plugins.display())]
    };
    let Some(slurm) = Slurm::configured(without_pmix) else { return };
    assert_passes(&mut slurm.submit(CHECK), 2);
    write_site(&slurm.scratch, "NODES=1");
    assert_passes(&mut slurm.submit(CHECK), 1);
    write_site(&slurm.scratch, "LAUNCHER=pmix");
    assert_mentions(&fail(&mut slurm.submit("--dry-run a.txt -o run")), &["cannot load the plugin pmix", "pmi2"]);
}

#[test]
fn the_check_job_says_what_to_change() {
    let Some(slurm) = Slurm::start() else { return };
    write_site(&slurm.scratch, "LAUNCHER=none");
    assert_mentions(&fail(&mut slurm.submit(CHECK)), &["2 copies were started", "set LAUNCHER in"]);
    write_site(&slurm.scratch, "launch() { true; }");
    assert_mentions(&fail(&mut slurm.submit(CHECK)), &["the check failed"]);
    write_site(&slurm.scratch, "WRITE_SPEED=65000");
    assert_mentions(&succeed(&mut slurm.submit(CHECK)), &["lower WRITE_SPEED"]);
}

#[test]
fn an_interactive_job_can_submit_and_train() {
    let Some(slurm) = Slurm::start() else { return };
    // `script` gives srun a terminal.
    let type_in_shell = |plugin: &str, line: &str| {
        slurm.scratch.write("typed.sh", format!("{line} || exit\necho the line succeeded\n"));
        let shell =
            format!("srun --mpi={plugin} -n2 --mem-per-cpu=500M --pty bash -c '((SLURM_PROCID)) || bash typed.sh'");
        let output = slurm.command("script --quiet /dev/null --command").arg(shell).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let submit = project("slurm/submit");
    let checked = type_in_shell("pmix", &format!("'{}' --site site.sh {CHECK}", submit.display()));
    assert_mentions(&checked, &["ranks started: 2", "the line succeeded"]);

    slurm.scratch.write("a.txt", text(100));
    assert_mentions(&type_in_shell("pmix", &format!("'{HOLOLEX}' train {SMALL_RUN}")), &["the line succeeded"]);
    let copies = format!("srun --mpi=none --overlap --ntasks=2 sh -c '\"$0\" train {SMALL_RUN}; exit' '{HOLOLEX}'");
    assert_mentions(&type_in_shell("none", &copies), &["2 copies were started"]);
}

#[test]
fn ranks_keep_the_modules_when_jobs_inherit_nothing() {
    let Some(slurm) = Slurm::start() else { return };
    // As a module would, this sets all that the ranks need, and the PATH to the program.
    let exports =
        succeed(slurm.command("bash -c").arg("declare -p ${!OMPI_@} SLURM_CONF | sed 's/^declare -x/export/'"));
    let folder = Path::new(HOLOLEX).parent().unwrap().display();
    let modules = format!("{exports}export PATH='{folder}':$PATH");
    write_site(&slurm.scratch, &format!("HOLOLEX=hololex\nload_modules() {{\n{modules}\n}}"));
    assert_passes(slurm.submit(CHECK).env("SBATCH_EXPORT", "NONE"), 2);
}

#[test]
fn a_banner_is_not_taken_for_a_job_number() {
    let Some(slurm) = Slurm::start() else { return };
    let wrapper =
        "#!/bin/sh\necho 'Welcome; your quota is'; echo 500\n/usr/bin/sbatch \"$@\" && echo '7 days to maintenance'";
    fs::set_permissions(slurm.scratch.write("bin/sbatch", wrapper), fs::Permissions::from_mode(0o755)).unwrap();
    write_site(&slurm.scratch, "SBATCH_OPTIONS=(--hold)\nload_modules() { PATH=$PWD/bin:$PATH; }");
    slurm.scratch.write("a.txt", text(100));
    let submitted = succeed(&mut slurm.submit(SMALL_RUN));
    assert_eq!(submitted, slurm.run("squeue --noheader --sort=i --format=%i,%j").replace(',', " "));
    let training = slurm.run(&format!("scontrol show job {}", job_number(&submitted, "train-1")));
    assert_mentions(&training, &[&format!("afterok:{}", job_number(&submitted, "prepare"))]);
}

#[test]
fn the_dry_run_finds_what_slurm_refuses_and_memory_can_be_asked_for_in_other_ways() {
    let forbid = |state: &Path| refuse(state, "job.min_mem_per_node ~= nil", "--mem is forbidden");
    let Some(slurm) = Slurm::configured(forbid) else { return };
    slurm.scratch.write("a.txt", text(100));
    let dry_run = |site: &str| {
        write_site(&slurm.scratch, site);
        slurm.submit(&format!("{SMALL_RUN} --dry-run"))
    };
    assert_mentions(&fail(&mut dry_run("")), &["--mem is forbidden", "MEMORY, which is node, cpu or none"]);
    assert_mentions(&succeed(&mut dry_run("MEMORY=cpu")), &["--mem-per-cpu="]);
    assert!(!succeed(&mut dry_run("MEMORY=none")).contains("--mem"));
    assert!(!succeed(&mut dry_run("SBATCH_OPTIONS=(--mem-per-cpu=1G)")).contains("--mem="));
    for impossible in ["PARTITION=absent", "THREADS=17", "NODES=3"] {
        assert_mentions(&fail(&mut dry_run(&format!("MEMORY=none {impossible}"))), &["SLURM refuses the job"]);
    }
    assert_eq!(slurm.run("squeue --noheader --states=all"), "");
    write_site(&slurm.scratch, "MEMORY=cpu");
    assert_passes(&mut slurm.submit(CHECK), 2);
}

#[test]
fn a_refusal_cancels_the_earlier_jobs_on_their_own_cluster() {
    let Some(slurm) = Slurm::configured(|state| refuse(state, "job.name == 'report'", "no reports")) else { return };
    succeed(&mut slurm.script("twin"));
    assert_eq!(slurm.run("sbatch --parsable --hold --job-name=bystander --wrap=true"), "1\n");
    write_site(&slurm.scratch, "SBATCH_OPTIONS=(--clusters=twin)");
    slurm.scratch.write("a.txt", text(100));
    assert_mentions(&fail(&mut slurm.submit(SMALL_RUN)), &["no reports", "The jobs before it are cancelled"]);
    let jobs =
        |cluster: &str| slurm.run(&format!("squeue --clusters={cluster} --noheader --states=all --format=%i=%T"));
    assert_mentions(&jobs("hololex"), &["1=PENDING"]);
    assert_mentions(&jobs("twin"), &["1=CANCELLED", "4=CANCELLED"]);
}

/// hwloc presents two CPUs to Open MPI as the hardware threads of one core.
#[test]
fn the_advice_on_pinning_holds_with_hardware_threads() {
    let scratch = Scratch::new();
    scratch.write("a.txt", text(100));
    let mpirun = |options: &str| {
        let mut command = scratch.program("mpirun");
        command.envs([("HWLOC_SYNTHETIC", "core:1 pu:2"), ("HWLOC_THISSYSTEM", "1")]);
        command.args(options.split(' ')).args(["-n", "1", HOLOLEX, "--threads=2", "train"]).args(SMALL_RUN.split(' '));
        command.output().unwrap()
    };
    let warning = stderr(&mpirun("--bind-to hwthread"));
    let advice = warning.split_once("use mpirun ").expect(&warning).1.split_once(" (or").unwrap().0;
    let advised = mpirun(advice);
    assert!(advised.status.success() && !stderr(&advised).contains("warning"), "{}", stderr(&advised));
    assert!(!mpirun("--map-by slot:PE=2").status.success());
}
