//! Every link of the manual leads to a file and a heading, and the index has every page.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use crate::support::project;

fn pages_under(folder: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(project(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|file| file.extension() == Some("md".as_ref())).collect()
}

/// A page without its blocks of code, in which `#` and brackets mean other things.
fn prose(page: &Path) -> String {
    read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let mut anchors = Vec::new();
    for line in prose(page).lines().filter(|line| line.starts_with('#')) {
        let mut anchor = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
        anchors.push(anchor);
    }
    anchors
}

#[test]
fn links_lead_to_files_and_headings() {
    let mut pages = pages_under("docs");
    pages.extend([project("README.md"), project("CHANGELOG.md")]);
    let mut broken = Vec::new();
    for page in pages {
        for rest in prose(&page).split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if link.starts_with("https:") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let found = target.exists() && (anchor.is_empty() || anchors(&target).contains(&anchor.to_string()));
            if !found {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_has_every_page() {
    let index = project("docs/README.md");
    let text = prose(&index);
    for page in pages_under("docs").iter().filter(|&page| page != &index) {
        let name = page.strip_prefix(project("docs")).unwrap().display();
        assert!(text.contains(&format!("]({name})")), "docs/README.md has no link to {name}");
    }
}
