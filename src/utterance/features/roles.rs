//! Semantic roles, read off the dependency tree of every clause.

use super::token::Tree;

/// The roles that a filler can have.
pub const ROLES: [&str; 4] = ["agent", "patient", "recipient", "theme"];

/// The role that the token at `at` has by its own relation to `head`.
fn role(tree: &Tree, at: usize, head: usize) -> Option<&'static str> {
    let token = &tree.tokens[at];
    let verb = &tree.tokens[head];
    match token.relation {
        "nsubj:pass" | "nsubjpass" => Some("patient"),
        "obl:agent" | "nmod:agent" => Some("agent"),
        // spaCy hangs a noun on its preposition.
        "pobj" if verb.relation == "agent" => Some("agent"),
        "pobj" if verb.relation == "dative" => Some("recipient"),
        "dative" if token.upos == "ADP" => None,
        "nsubj:outer" => Some("theme"),
        _ => match token.kind() {
            "nsubj" if tree.is_passive(head) => Some("patient"),
            "nsubj" if !verb.is_verb() || verb.base() == "be" || verb.upos == "AUX" => Some("theme"),
            "nsubj" => Some("agent"),
            "obj" | "dobj" => Some("patient"),
            "iobj" | "dative" => Some("recipient"),
            // Not every parser marks the agent of a passive.
            "obl" | "nmod" if tree.governs(at, |by| by.kind() == "case" && by.word == "by") => {
                tree.is_passive(head).then_some("agent")
            }
            _ => None,
        },
    }
}

/// Gives each role in the sentence to `emit`, with the lemma of its filler.
pub fn features(tree: &Tree, mut emit: impl FnMut(&str, &str)) {
    for (at, token) in tree.tokens.iter().enumerate() {
        let Some(head) = token.head else { continue };
        let Some(role) = role(tree, at, head) else { continue };
        // In "the fish that jumped", it is the fish that is the agent.
        let clause = &tree.tokens[head];
        let relative = clause.relation.ends_with("relcl") && matches!(&*token.word, "that" | "which" | "who" | "whom");
        let filler = clause.head.filter(|_| relative).unwrap_or(at);
        let conjuncts = tree.dependants(at).filter(|(_, other)| other.kind() == "conj").map(|(_, other)| other);
        for filler in conjuncts.chain([&tree.tokens[filler]]).filter(|filler| filler.is_word()) {
            emit(role, filler.base());
        }
    }
}
