//! `hololex report`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::output;
use crate::atomic;
use crate::error::{At, Result};
use crate::report::{MARK, Report};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make one page of the saved evaluations, with the paper's figures and findings beside them
    #[command(after_help = "Example:\n  hololex eval pos run --tags brill-tags.tsv --save\n  \
                            hololex report run -o report.html")]
    Report(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The runs' folders: models, seeds of a model, or single n-gram sizes. The first is mapped
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// The folder for the SVG files [default: report-figures, for report.html]
    #[arg(long, value_name = "FOLDER")]
    figures: Option<PathBuf>,
    /// Print the findings as JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Report(Args { runs, output: page, figures, json }) = self;
        check_destination(&page)?;
        let folder = figures.unwrap_or_else(|| {
            let mut name = page.file_stem().unwrap_or_default().to_owned();
            name.push("-figures");
            page.with_file_name(name)
        });
        let report = Report::new(&runs)?;
        report.left_out.iter().for_each(|result| eprintln!("left out {result}"));
        write_figures(&folder, &report.figures)?;
        atomic::write(&page, |out| out.write_all(report.html.as_bytes()))?;
        eprintln!("wrote {}, and {} figures in {}", page.display(), report.figures.len(), folder.display());
        if json {
            return output::json(&json!({ "findings": report.findings, "left_out": report.left_out }));
        }
        let findings = report.findings.iter();
        let rows = findings
            .map(|finding| vec![finding.figure.to_string(), finding.verdict.label().into(), finding.claim.into()]);
        output::table([["figure", "verdict", "finding"].map(String::from).into()].into_iter().chain(rows))
    }
}

fn write_figures(folder: &Path, figures: &[(String, String)]) -> Result<()> {
    fs::create_dir_all(folder).at(folder)?;
    figures.iter().try_for_each(|(name, _)| check_destination(&folder.join(name)))?;
    for (name, svg) in figures {
        atomic::write(&folder.join(name), |out| out.write_all(svg.as_bytes()))?;
    }
    // Older figures are not removed: the user may have made something of them.
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        let is_other =
            path.extension() == Some("svg".as_ref()) && !figures.iter().any(|(name, _)| path.ends_with(name));
        if is_other && atomic::is_marked(&path, MARK) {
            eprintln!("{} is from an earlier report, and no part of this one", path.display());
        }
    }
    Ok(())
}

/// Refuses to replace anything but an empty file or a part of an earlier report.
fn check_destination(path: &Path) -> Result<()> {
    let refusal = "this file is not from an earlier report; remove it, or give another name";
    atomic::check_output(path, [], || atomic::is_marked(path, MARK), refusal)
}
