//! What counts as a word.

use hololex::text::Rules;

use super::read;

#[track_caller]
fn assert_words(text: &str, expected: &str) {
    assert_eq!(Rules::default().words(text).join(" "), expected);
}

#[test]
fn words_and_numerals_without_punctuation() {
    assert_words(
        "\"Didn't the well-known 3.5 (or 1,000) come?\" -- 'Tis so & so!",
        "didn't the well known 3.5 or 1,000 come tis so so",
    );
    assert_words("<unk> <UNK>, (<unk>) a<unk>b unk", "<unk> <unk> <unk> a <unk> b unk");
}

#[test]
fn typography_does_not_matter() {
    for text in [
        "The café didn't--really--find 5 km",
        "The cafe\u{301} didn’t—really—find 5\u{a0}km",
        "_The CAFÉ_ _didn_'t – re\u{ad}al\u{ad}ly – ﬁnd 5\u{202f}km",
        "\u{feff}The\u{200b}café didnʼt―_real_ly―find\u{200e} ５\u{2009}km",
    ] {
        assert_words(text, "the café didn't really find 5 km");
    }
    assert_words("New_York Mr.____ B___and", "new york mr b and");
}

#[test]
fn other_scripts() {
    assert_words("Он УШЁЛ, кто-то пришёл.", "он ушёл кто то пришёл");
    assert_words("ΛΌΓΟΣ İstanbul हिन्दी भाषा", "λόγος istanbul हिन्दी भाषा");
    // With no language, as in levels that have none stored.
    assert_words("火星是行星，2007年NASA说", "火 星 是 行 星 2007 年 nasa 说");
}

#[test]
fn case_and_tokenized_text_can_be_kept() {
    assert_eq!(read("The THE the, Éa", "--keep-case"), "The THE the Éa");
    assert_eq!(
        read("He did n't , New_York .\n-LRB- a. a\n", "--tokenized --sentences lines"),
        "He did n't , New_York . | -LRB- a. a"
    );
}

#[test]
fn a_soft_hyphen_at_the_end_of_a_line_joins_a_word() {
    assert_eq!(read("A beauti\u{ad}\n  ful day.", "--sentences prose"), "a beautiful day");
}

#[test]
fn a_hyphen_at_the_end_of_a_line_joins_only_the_halves_of_a_word() {
    let text = "The clocks were strik-\ning thirteen on a beau-\ntiful day. It was well-\nknown.\n";
    assert_eq!(read(text, ""), "the clocks were striking thirteen on a beautiful day | it was well known");
    let text = "A sea-\nbird is a sea-bird, and a sun-\nset is a sunset in Anglo-\nSaxon.\n";
    assert_eq!(read(text, ""), "a sea bird is a sea bird and a sunset is a sunset in anglo saxon");
    let seldom = "It was late, and the\nrain fell.\n".repeat(50) + "We saw a drawing-\nroom.\n";
    assert!(read(seldom, "").ends_with("a drawing room"));
}

#[test]
fn entities_and_addresses_are_not_words() {
    let tweet = "tea &amp; cake 😀 #Happy @someone https://t.co/Ab3xZ9\n";
    assert_eq!(read(tweet, ""), "tea cake happy someone <unk>");
    assert_eq!(read("caf&eacute; R&D and/or 5 km² (www.a.org/b) [1984]", ""), "café r d and or 5 km ² <unk> 1984");
    assert_eq!(read("&amp; [1] http://a.org", "--tokenized"), "&amp; [1] http://a.org");
}
