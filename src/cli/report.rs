//! `hololex report`.

use std::path::PathBuf;

use serde_json::json;

use super::output::{self, Columns, Form};
use crate::Result;
use crate::report::{LevelScore, Report, Verdict, WordList};
use crate::run::Run;
use crate::table::Cell;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval all run --gold gold\n  hololex report run -o report.html")]
#[command(mut_arg("columns", |columns| {
    columns.requires("words").help("The column of those words, and one to colour them by: headings, or numbers from 1")
}))]
pub struct Args {
    /// The runs' folders: models, seeds of a model, stages of a learning curve or single n-gram sizes
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// The folder for the SVG files [default: report-figures, for report.html]
    #[arg(long, value_name = "FOLDER")]
    figures: Option<PathBuf>,
    /// Map these words, and not the commonest. A column headed group, category, class or condition colours them
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    form: Form,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { runs, output: page, figures, words, columns, form } = self;
        let words = words.map(|path| WordList::read(&path, &columns.chosen)).transpose()?;
        let account = words.as_ref().and_then(|words| words.account.clone());
        output::log_columns(&account);
        let runs: Vec<Run> = runs.iter().map(Run::open).collect::<Result<_>>()?;
        let report = Report::new(&runs, words.as_ref())?;
        for result in &report.left_out {
            eprintln!("left out {result}");
        }
        let written = report.write(&page, figures.as_deref())?;
        for figure in &written.earlier {
            eprintln!("{} is from an earlier report, and no part of this one", figure.display());
        }
        if crate::atomic::is_stream(&page) {
            return Ok(());
        }
        eprintln!("wrote {}, and {} figures in {}", page.display(), report.figures.len(), written.folder.display());
        if form.json {
            let Report { scores, findings, left_out, .. } = &report;
            let all = json!({ "scores": scores, "findings": findings, "left_out": left_out, "words": account });
            return output::json(&all);
        }
        let headings =
            ["run", "words_read", "level", "evaluation", "gold", "series", "items", "measure", "score", "low", "high"];
        form.print(&headings, report.scores.iter().map(cells))?;
        if form.dialect().is_none() {
            print_findings(&report)?;
        }
        Ok(())
    }
}

fn cells(row: &LevelScore) -> Vec<Cell<'_>> {
    let mut cells = vec![
        Cell::Text(&row.run),
        row.words_read.map_or(Cell::Empty, Cell::Count),
        Cell::Count(row.level.0.into()),
        Cell::Text(row.evaluation),
        Cell::Text(&row.gold),
        Cell::Text(&row.series),
    ];
    cells.extend(super::eval::score_cells(row.score));
    cells
}

/// Prints the findings that there is data for.
fn print_findings(report: &Report) -> Result<()> {
    let mut rows = vec![["figure", "verdict", "finding"].map(String::from).to_vec()];
    for finding in report.findings.iter().filter(|finding| finding.verdict != Verdict::NoData) {
        rows.push(vec![finding.figure.to_string(), finding.verdict.label().into(), finding.claim.into()]);
    }
    if rows.len() > 1 {
        output::line("\nThe findings of Kelly et al. (2020)")?;
        output::table(rows)?;
    }
    Ok(())
}
