//! The HTML. The template escapes all text; only the style sheet and the drawn figures go in as they are.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::content::{Figure, Page, Section, Table, Value, Values};
use super::finding::{Finding, Verdict};

/// Stands near the top of every file of a report, and tells it from files that must not be replaced.
pub const MARK: &str = crate::run::REPORT_MARK;

/// A table of up to this many rows starts unfolded.
const SHORT: usize = 8;

pub fn render(page: &Page) -> String {
    let markup = html! {
        (DOCTYPE) (PreEscaped(MARK))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "hololex report: " (page.title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(page))
                @for part in &page.own { (section(part)) }
                @if !page.replication.is_empty() { (replication(&page.replication)) }
                (section(&page.settings))
                footer { "Made by hololex " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    markup.into_string()
}

fn header(page: &Page) -> Markup {
    html! {
        header {
            h1 { "Report on " (page.title) }
            nav {
                @for part in &page.own { a href={ "#" (part.id) } { (part.title) } }
                @if !page.replication.is_empty() { a href="#findings" { "Replication" } }
                a href={ "#" (page.settings.id) } { (page.settings.title) }
            }
            @if !page.left_out.is_empty() {
                div.warning {
                    strong { "These saved results were left out." }
                    ul { @for result in &page.left_out { li { (result) } } }
                }
            }
        }
    }
}

fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "holds",
        Verdict::HoldsUntested => "holds untested",
        Verdict::Fails => "fails",
        Verdict::FailsUntested => "fails untested",
        Verdict::NotConfirmed | Verdict::Mixed => "open",
        Verdict::NoData => "absent",
    }
}

fn badge(verdict: Verdict) -> Markup {
    html! { span class={ "badge " (tone(verdict)) } { (verdict.label()) } }
}

/// The paper's findings and figures. Those with no data are folded away.
fn replication(sections: &[Section]) -> Markup {
    let has_data = |section: &&Section| !section.figures.is_empty();
    let lacking: Vec<&Section> = sections.iter().filter(|section| !has_data(section)).collect();
    let findings: Vec<&Finding> = sections.iter().flat_map(|section| &section.findings).collect();
    let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    html! {
        section #findings {
            h2 { "Replication of Kelly et al. (2020)" }
            p.about {
                "Which findings of " cite { "Indirect associations in learning semantic and syntactic lexical \
                relationships" } ", by Kelly, Ghafurian, West and Reitter, hold for the runs of HHM? Of a learning \
                curve, only the last stage counts. The published values are from the authors' data in \
                ecphory/Indirect-Associations on GitHub. Their corpus has 145 million tokens of novels, so compare \
                patterns before heights."
            }
            p.tally { @for verdict in Verdict::ALL { @if count(verdict) > 0 {
                span { b { (count(verdict)) } (badge(verdict)) }
            } } }
            p.about {
                "A finding holds if the difference has the paper's direction and p < 0.05 in each of its tests, and \
                 does not hold if it is as clearly the other way. Otherwise it is not confirmed. A test with too few \
                 cases to reach 0.05 does not count, and where there is no test, the direction alone decides. The \
                 tests are two-sided, and not corrected for their number. The evidence is under each figure."
            }
            table.findings {
                tr { th { "Figure" } th { "The paper finds" } th { "On this data" } }
                @for finding in findings.iter().filter(|finding| finding.verdict != Verdict::NoData) {
                    tr {
                        td { a href={ "#figure-" (finding.figure) } { (finding.figure) } }
                        td { (finding.claim) }
                        td { (badge(finding.verdict)) }
                    }
                }
            }
            @if !lacking.is_empty() {
                details {
                    summary { "Figures with no data, and the commands that would supply it" }
                    @for part in lacking { div.missing { (part.title) pre { (part.supply) } } }
                }
            }
            @for part in sections.iter().filter(has_data) { (section(part)) }
        }
    }
}

fn section(section: &Section) -> Markup {
    let checked: Vec<&Finding> = section.findings.iter().filter(|finding| !finding.checks.is_empty()).collect();
    let has_rows = |table: &&Table| !table.rows.is_empty();
    html! {
        section id=(section.id) {
            h2 { (section.title) }
            @if !section.about.is_empty() { p.about { (section.about) } }
            @for each in section.tables.iter().filter(has_rows) { h3 { (each.title) } (table(each)) }
            @if section.figures.is_empty() && !section.supply.is_empty() {
                div.missing { "No evaluations have been saved. This would run them all:" pre { (section.supply) } }
            }
            div.figures { @for each in &section.figures { (figure(each)) } }
            @if !checked.is_empty() {
                table.evidence { @for finding in checked { (evidence(finding)) } }
            }
            @for each in section.details.iter().filter(has_rows) {
                details open[each.rows.len() <= SHORT] { summary { (each.title) } (table(each)) }
            }
        }
    }
}

fn evidence(finding: &Finding) -> Markup {
    html! {
        tr {
            td { (badge(finding.verdict)) }
            td {
                (finding.claim)
                ul { @for check in &finding.checks {
                    li {
                        (check.subject) ": " (check.evidence)
                        @if check.verdict != finding.verdict { " " (badge(check.verdict)) }
                    }
                } }
            }
        }
    }
}

fn figure(figure: &Figure) -> Markup {
    html! {
        figure.wide[figure.wide] {
            div.scroll { (PreEscaped(&figure.svg)) }
            figcaption { (figure.caption) }
            @if let Some(values) = &figure.values { div.scroll { (numbers(values)) } }
        }
    }
}

/// A chart's values: a row for each series, with the panels side by side.
fn numbers(values: &Values) -> Markup {
    let panels: Vec<_> = values.panels.iter().map(|panel| (panel, panel.positions())).collect();
    html! {
        table.numbers {
            @if panels.len() > 1 {
                tr { td {} @for (panel, positions) in &panels { th.panel colspan=(positions.len()) { (panel.title) } } }
            }
            tr {
                td {}
                @for (_, positions) in &panels { @for (slot, at) in positions.iter().enumerate() {
                    th.first[slot == 0] { ((values.axis.tick)(*at)) }
                } }
            }
            @for row in values.legend() {
                tr {
                    th scope="row" { (row.name) }
                    @for (panel, positions) in &panels {
                        @let series = panel.series.iter().find(|series| series.name == row.name);
                        @for (slot, at) in positions.iter().enumerate() {
                            td.first[slot == 0] { (number(series.and_then(|series| series.values.get(at)))) }
                        }
                    }
                }
            }
        }
    }
}

fn number(value: Option<&Value>) -> Markup {
    html! {
        @if let Some(Value { mean, interval, seeds }) = value {
            (format!("{mean:.3}"))
            @if let Some([low, high]) = interval { small { (format!("{low:.2} to {high:.2}")) } }
            @if *seeds > 1 { small { (seeds) " seeds" } }
        } @else { "–" }
    }
}

fn table(table: &Table) -> Markup {
    html! {
        div.scroll {
            table {
                tr { @for heading in table.heading { th { (heading) } } }
                @for row in &table.rows { tr { @for cell in row { td { (cell) } } } }
            }
        }
    }
}
