//! The HTML. The template escapes all text; only the style sheet and the drawn figures go in as they are.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::MARK;
use super::content::{Figure, Section, Table, Value, Values, thousands};
use super::finding::{Finding, Verdict};
use super::runs::Runs;

/// A table of up to this many rows starts unfolded.
const SHORT: usize = 8;

pub fn render(runs: &Runs, sections: &[Section]) -> String {
    let page = html! {
        (DOCTYPE) (PreEscaped(MARK))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "hololex report: " (runs.runs[0].folder.display()) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(runs, sections))
                (summary(sections))
                @for part in sections { (section(part)) }
                footer {
                    "Made by hololex " (env!("CARGO_PKG_VERSION")) ". The published values are from Kelly, Ghafurian, \
                     West and Reitter (2020), " cite { "Indirect associations in learning semantic and syntactic \
                     lexical relationships" } ", and the authors' data in ecphory/Indirect-Associations on GitHub."
                }
            }
        }
    };
    page.into_string()
}

fn header(runs: &Runs, sections: &[Section]) -> Markup {
    html! {
        header {
            h1 { "Indirect associations, level by level" }
            p.lead {
                "The experiments of Kelly et al. (2020) on "
                code { (runs.main().unwrap_or(&runs.runs[0]).folder.display()) }
                @if let Some(level) = runs.main().map(|run| &run.levels[0]) {
                    " (" (runs.models[level.model].name) ", "
                    @if level.settings.counted { (thousands(level.tokens)) " tokens, " }
                    (thousands(level.words)) " words, " (thousands(level.settings.dim.get())) " dimensions)"
                }
                @match runs.runs.len() { 1 => {}, 2 => { " and one more run" }, n => { " and " (n - 1) " more runs" } }
                ". The paper's corpus has 145 million tokens of novels, so compare patterns before heights."
            }
            nav {
                a href="#findings" { "Findings" }
                @for part in sections { a href={ "#" (part.id) } { (part.title.split('.').next().unwrap_or_default()) } }
            }
            @if !runs.left_out.is_empty() {
                div.warning {
                    strong { "These saved results were left out." }
                    ul { @for result in &runs.left_out { li { (result) } } }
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

fn summary(sections: &[Section]) -> Markup {
    let findings: Vec<&Finding> = sections.iter().flat_map(|section| &section.findings).collect();
    let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    html! {
        section #findings {
            h2 { "Which of the paper's findings hold here" }
            p.tally { @for verdict in Verdict::ALL { @if count(verdict) > 0 {
                span { b { (count(verdict)) } (badge(verdict)) }
            } } }
            p.about {
                "A finding holds if the difference has the paper's direction and p < 0.05 in each of its tests, and \
                 does not hold if it is as clearly the other way. Otherwise it is not confirmed. Where there is no \
                 test, the direction alone decides. The tests are two-sided, and not corrected for their number. \
                 The evidence is under each figure."
            }
            table.findings {
                tr { th { "Figure" } th { "The paper finds" } th { "On this data" } }
                @for finding in &findings {
                    tr {
                        td { a href={ "#figure-" (finding.figure) } { (finding.figure) } }
                        td { (finding.claim) }
                        td { (badge(finding.verdict)) }
                    }
                }
            }
        }
    }
}

fn section(section: &Section) -> Markup {
    let checked: Vec<&Finding> = section.findings.iter().filter(|finding| !finding.checks.is_empty()).collect();
    html! {
        section id=(section.id) {
            h2 { (section.title) }
            p.about { (section.about) }
            @if section.figures.is_empty() && !section.supply.is_empty() {
                div.missing { "No data for this figure. This would supply it:" pre { (section.supply) } }
            }
            div.figures { @for each in &section.figures { (figure(each)) } }
            @if !checked.is_empty() {
                table.evidence { @for finding in checked { (evidence(finding)) } }
            }
            @for each in &section.details { (details(each)) }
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

fn details(table: &Table) -> Markup {
    html! {
        details open[table.rows.len() <= SHORT] {
            summary { (table.title) }
            div.scroll {
                table {
                    tr { @for heading in table.heading { th { (heading) } } }
                    @for row in &table.rows { tr { @for cell in row { td { (cell) } } } }
                }
            }
        }
    }
}
