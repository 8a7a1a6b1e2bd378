//! Features of clauses: the main verb's tense, aspect, voice and negation; auxiliaries, subclauses and adverbials.
//!
//! Relations may be those of Universal Dependencies, version 1 or 2, or those of spaCy's English models. In English,
//! tense and aspect follow from the chain of auxiliaries, and a verb's form is read from FEATS, else from a Penn tag in
//! XPOS, else from its spelling. Other languages get only what their FEATS state.

use super::family::Family::{self, Adverbials, Auxiliaries, Negation, Subclauses, Verb};
use super::token::{Token, Tree};

const STATED_TENSES: [(&str, &str); 6] = [
    ("Mood=Imp", "imperative"),
    ("Tense=Pres", "present"),
    ("Tense=Past", "past"),
    ("Tense=Fut", "future"),
    ("Tense=Imp", "imperfect"),
    ("Tense=Pqp", "pluperfect"),
];

const STATED_ASPECTS: [(&str, &str); 4] = [
    ("Aspect=Perf", "perfective"),
    ("Aspect=Imp", "imperfective"),
    ("Aspect=Prog", "progressive"),
    ("Aspect=Hab", "habitual"),
];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Present,
    Past,
    /// An infinitive or an imperative.
    Bare,
    Ing,
    Participle,
}

/// The modal that `token` is a form of.
pub fn modal<'t>(token: &'t Token, english: bool) -> Option<&'t str> {
    let by_tags = (token.xpos == "MD" || token.has("VerbType=Mod")).then(|| token.base());
    match &*token.word {
        _ if !english => by_tags,
        "ca" => Some("can"),
        "wo" | "'ll" | "ll" => Some("will"),
        "sha" => Some("shall"),
        "'d" if token.lemma != "have" && token.xpos != "VBD" => Some("would"),
        word @ ("can" | "could" | "may" | "might" | "must" | "ought" | "shall" | "should" | "will" | "would") => {
            Some(word)
        }
        _ => by_tags,
    }
}

/// The lemma of an English auxiliary, even where the parser gives none.
fn auxiliary<'t>(token: &'t Token) -> &'t str {
    match token.base() {
        "am" | "is" | "are" | "was" | "were" | "been" | "being" | "'m" | "'re" | "'s" => "be",
        "has" | "had" | "having" | "'ve" | "'d" => "have",
        "does" | "did" => "do",
        other => other,
    }
}

/// spaCy and the first version of Universal Dependencies call the *to* of an infinitive an auxiliary.
fn is_auxiliary(token: &Token) -> bool {
    matches!(token.kind(), "aux" | "auxpass") && token.word != "to"
}

fn form(verb: &Token, has_subject: bool) -> Form {
    let by_feats = || match (verb.has("VerbForm=Part"), verb.has("Tense=Pres"), verb.has("Tense=Past")) {
        _ if verb.has("VerbForm=Inf") || verb.has("Mood=Imp") => Some(Form::Bare),
        _ if verb.has("VerbForm=Ger") => Some(Form::Ing),
        (true, true, _) => Some(Form::Ing),
        (true, ..) => Some(Form::Participle),
        (_, true, _) => Some(Form::Present),
        (.., true) => Some(Form::Past),
        _ => None,
    };
    let by_tag = || match verb.xpos {
        "VBP" | "VBZ" => Some(Form::Present),
        "VBD" => Some(Form::Past),
        "VB" => Some(Form::Bare),
        "VBG" => Some(Form::Ing),
        "VBN" => Some(Form::Participle),
        _ => None,
    };
    let by_spelling = || match &*verb.word {
        "am" | "is" | "are" | "'m" | "'re" | "'s" | "'ve" => Form::Present,
        "was" | "were" | "had" | "did" => Form::Past,
        word if word.ends_with("ing") && word != verb.lemma => Form::Ing,
        word if word.ends_with('s') && word != verb.lemma => Form::Present,
        word => match (word != verb.base() || verb.lemma.is_empty() && word.ends_with("ed"), has_subject) {
            (true, true) => Form::Past,
            (true, false) => Form::Participle,
            (false, true) => Form::Present,
            (false, false) => Form::Bare,
        },
    };
    by_feats().or_else(by_tag).unwrap_or_else(by_spelling)
}

/// The tense, aspect and voice of the clause headed at `root`. A clause with no verb has none.
fn main_verb(tree: &Tree, root: usize, english: bool, emit: &mut impl FnMut(Family, &[&str])) {
    let helpers = tree.dependants(root).map(|(_, token)| token).filter(|t| is_auxiliary(t) || t.kind() == "cop");
    let group: Vec<&Token> = helpers.chain(Some(&tree.tokens[root]).filter(|token| token.is_verb())).collect();
    if group.is_empty() {
        return;
    }
    if english {
        english_tense_and_aspect(tree, root, &group, emit);
    } else {
        stated_tense_and_aspect(&group, emit);
    }
    emit(Verb, &["voice=", if tree.is_passive(root) { "passive" } else { "active" }]);
}

/// What FEATS say of a `group` of verbs: the tense of the finite one, and the aspect of any.
fn stated_tense_and_aspect(group: &[&Token], emit: &mut impl FnMut(Family, &[&str])) {
    let finite = group.iter().find(|verb| verb.has("VerbForm=Fin") || verb.feats.contains("Mood="));
    let finite = finite.unwrap_or(&group[0]);
    if let Some((_, tense)) = STATED_TENSES.iter().find(|(feature, _)| finite.has(feature)) {
        emit(Verb, &["tense=", tense]);
    }
    for (feature, aspect) in STATED_ASPECTS {
        if group.iter().any(|verb| verb.has(feature)) {
            emit(Verb, &["aspect=", aspect]);
        }
    }
}

/// The tense and aspect of the `group` of auxiliaries and main verb at `root`.
fn english_tense_and_aspect(tree: &Tree, root: usize, group: &[&Token], emit: &mut impl FnMut(Family, &[&str])) {
    let first = group[0];
    let has_subject = tree.governs(root, |token| token.relation.contains("subj") || token.kind() == "expl");
    let tense = match (modal(first, true), form(first, has_subject)) {
        _ if group.iter().any(|verb| verb.has("Tense=Fut")) => "future",
        (Some("will" | "shall"), _) => "future",
        (Some(_), _) => "modal",
        (_, Form::Present) => "present",
        (_, Form::Past) => "past",
        (_, Form::Bare) if !tree.governs(root, |token| token.word == "to") => "imperative",
        _ => "none",
    };
    emit(Verb, &["tense=", tense]);
    let pairs =
        || group.windows(2).filter(|pair| modal(pair[0], true).is_none()).map(|pair| (auxiliary(pair[0]), pair[1]));
    let perfect = pairs().any(|(helper, _)| helper == "have");
    let progressive = pairs().any(|(helper, next)| helper == "be" && form(next, false) == Form::Ing);
    for (holds, aspect) in [(perfect, "perfect"), (progressive, "progressive"), (!perfect && !progressive, "simple")] {
        if holds {
            emit(Verb, &["aspect=", aspect]);
        }
    }
}

fn negates(token: &Token) -> bool {
    token.kind() == "neg"
        || token.kind() == "advmod"
            && (matches!(token.base(), "not" | "n't" | "never")
                || token.has("Polarity=Neg")
                || token.has("PronType=Neg"))
}

fn subclause(token: &Token) -> Option<&'static str> {
    match token.kind() {
        _ if token.relation.ends_with("relcl") => Some("relative"),
        "ccomp" => Some("complement"),
        "xcomp" if token.is_verb() => Some("open"),
        "csubj" | "csubjpass" => Some("subject"),
        "advcl" => Some("adverbial"),
        "acl" => Some("adnominal"),
        _ => None,
    }
}

fn adverbial(token: &Token, head: &Token) -> Option<&'static str> {
    match token.kind() {
        "advmod" if negates(token) => None,
        "advmod" if head.is_verb() => Some("adverb"),
        "advmod" => Some("modifier"),
        "obl" if token.relation != "obl:agent" => Some("phrase"),
        "prep" | "nmod" | "npadvmod" if head.is_verb() => Some("phrase"),
        "advcl" => Some("clause"),
        _ => None,
    }
}

/// Gives each feature of the sentence to `emit`, as its family and the pieces of its name.
pub fn features(tree: &Tree, english: bool, emit: &mut impl FnMut(Family, &[&str])) {
    let Some(root) = tree.root() else { return };
    main_verb(tree, root, english, emit);
    if tree.governs(root, negates) || tree.tokens[root].is_verb() && tree.tokens[root].has("Polarity=Neg") {
        emit(Negation, &["main-verb"]);
    }
    let subject = tree.dependants(root).find(|(_, token)| token.relation.contains("subj"));
    for (at, token) in tree.tokens.iter().enumerate() {
        let Some(head) = token.head else { continue };
        if is_auxiliary(token) {
            match modal(token, english) {
                Some(modal) => {
                    emit(Auxiliaries, &["modal"]);
                    emit(Auxiliaries, &["modal=", modal]);
                }
                None if english => emit(Auxiliaries, &[auxiliary(token)]),
                None => emit(Auxiliaries, &[token.base()]),
            }
        }
        if let Some(kind) = subclause(token) {
            emit(Subclauses, &["any"]);
            emit(Subclauses, &[kind]);
        }
        if let Some(kind) = adverbial(token, &tree.tokens[head]) {
            emit(Adverbials, &[kind]);
            if head == root && subject.is_some_and(|(subject, _)| at < subject) {
                emit(Adverbials, &["fronted"]);
            }
        }
    }
}
