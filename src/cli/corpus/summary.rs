//! The summary of `prepare`, in words.

use std::collections::BTreeMap;
use std::path::Path;

use crate::corpus::{Cut, Lengths, Summary};
use crate::error::Setting;
use crate::text::{FileRead, Format};

/// Files of one format are named one by one up to this many.
const NAMED: usize = 20;

/// Labelled lines.
#[derive(Default)]
struct Lines(String);

impl Lines {
    fn add(&mut self, label: &str, text: impl std::fmt::Display) {
        self.0 += &format!("  {label:<10} {text}\n");
    }
}

fn describe_files(lines: &mut Lines, summary: &Summary) {
    let mut by_format: BTreeMap<(Format, Option<&str>), Vec<&FileRead>> = BTreeMap::new();
    for file in &summary.files {
        by_format.entry((file.format, file.text_column.as_deref())).or_default().push(file);
    }
    lines.add("files", summary.files.len());
    for ((format, column), files) in by_format {
        let format = column.map_or(format.to_string(), |column| format!("{format}, column \"{column}\""));
        if files.len() > NAMED {
            lines.add("", format!("read as {format}: {} files (--json names them)", files.len()));
        } else {
            files.iter().for_each(|file| lines.add("", format!("read as {format}: {}", file.path.display())));
        }
    }
    let speakers: BTreeMap<&String, &String> = summary.files.iter().flat_map(|file| &file.speakers).collect();
    if !speakers.is_empty() {
        let named: Vec<String> =
            speakers.iter().take(NAMED).map(|(code, role)| format!("{code} {role}").trim().into()).collect();
        let more = if speakers.len() > NAMED { ", and more" } else { "" };
        lines.add("speakers", format!("found {}{more} (--speakers chooses among them)", named.join(", ")));
    }
    for stray in &summary.left_out {
        lines.add("left out", format!("{} ({})", stray.path.display(), stray.reason));
    }
    for file in summary.files.iter().filter(|file| file.looks_like_utf8) {
        let remedy = "which --encoding garbles; convert the other files to UTF-8 instead, as with iconv";
        lines.add("WARNING", format!("{} looks like UTF-8, {remedy}", file.path.display()));
    }
    let removed = summary.files.iter().map(|file| file.gutenberg_lines).filter(|&lines| lines > 0);
    if let files @ 1.. = removed.clone().count() {
        let removed: u64 = removed.sum();
        lines.add(
            "removed",
            format!("{removed} lines of Project Gutenberg's header and licence, in {files} of the files"),
        );
    }
}

fn describe_words(lines: &mut Lines, summary: &Summary) {
    let Summary { words, unknown_tokens, unseen_words, divided_entries, .. } = summary;
    let with = if *unknown_tokens > 0 { " with <unk>" } else { "" };
    match summary.distinct_words {
        Some(distinct) if *unseen_words > 0 => {
            let found = format!("{}{with}, of {distinct} distinct", words - unseen_words);
            lines.add("words", format!("{found}, and {unseen_words} that are kept but do not occur"));
        }
        Some(distinct) => lines.add("words", format!("{words}{with}, of {distinct} distinct")),
        None => lines.add("words", format!("{words}{with}, of which {unseen_words} are listed but never occur")),
    }
    if let Some(list) = &summary.vocabulary_list {
        lines.add("", list.input.to_string());
        if list.repeated > 0 {
            lines.add("", format!("{} of the list's {} entries repeat a word", list.repeated, list.entries));
        }
        if let [first, ..] = &list.not_one_word[..] {
            let count = list.not_one_word.len();
            lines.add(
                "",
                format!("{count} of the list's entries are not one word, and were dropped, such as {first:?}"),
            );
        }
    }
    if *divided_entries > 0 {
        let cause = "of the word list's entries give several words or none; --tokenized keeps them whole";
        lines.add("", format!("{divided_entries} {cause}"));
    }
    if let Some(Cut { setting, value, min_count, words_dropped }) = summary.cut {
        let option = Setting(setting);
        lines.add("cut", format!("{option} {value} left out {words_dropped} words, with counts below {min_count}"));
    }
    let share = 100.0 * summary.unknown_share();
    lines.add("<unk>", format!("{unknown_tokens} tokens ({share:.2}%)"));
    if summary.is_much_unknown() {
        let remedy = match summary.cut {
            Some(Cut { setting: "max_words", .. }) => "; raise --max-words to keep more",
            Some(_) => "; lower --min-count to keep more",
            None if summary.vocabulary_list.is_some() => "; check that --vocabulary fits this text",
            None => "",
        };
        lines.add("WARNING", format!("{share:.0}% of the text is <unk>, which the model sees as one word{remedy}"));
    }
}

/// The summary of the corpus `output`, as lines of text.
pub fn describe(output: &Path, summary: &Summary) -> String {
    let mut lines = Lines(format!("wrote {}\n", output.display()));
    describe_files(&mut lines, summary);
    if let Some(language) = summary.language {
        lines.add("language", format!("{} ({language})", language.name()));
    }
    if let Some(language) = summary.looks_like {
        lines.add("WARNING", format!("{}, as its sentences were found by English rules", language.ask_to_name()));
    }
    match summary.wordless_sentences {
        0 => lines.add("sentences", summary.sentences),
        dropped => lines.add("sentences", format!("{}, and {dropped} dropped for having no words", summary.sentences)),
    }
    let Lengths { min, median, mean, p90, p99, max } = summary.lengths;
    lines.add("lengths", format!("min {min}, median {median}, mean {mean:.1}, 90% {p90}, 99% {p99}, max {max}"));
    lines.add("tokens", summary.tokens);
    describe_words(&mut lines, summary);
    lines.0
}
